import { posix } from 'node:path';
import { type ChangedFile, editsOf, kindOf } from '../changed-file.js';
import type { Finding } from '../review.js';

const FOCUSED = /^\s*((it|test|describe)\.only|fit|fdescribe)\(\s*['"`]/;
const SKIPPED =
  /^\s*((it|test|describe)\.skip\(|x(it|describe)[( ]|@(pytest\.mark|unittest)\.skip\b|@(Disabled|Ignore)\b|#?\[[Ii]gnore\b)/;
/** An untested edit of fewer lines is only noted. */
const SIZEABLE = 10;

export function checkTests(files: ChangedFile[]): Finding[] {
  const findings: Finding[] = [];
  const tests = files.filter((file) => kindOf(file) === 'test');
  const changedTests = tests.filter((file) => file.status !== 'deleted' && file.hunks.length > 0);
  const mentioned = new Set(
    changedTests.flatMap((file) => [file.path, ...file.hunks.flat().map(({ text }) => text)].flatMap(words)),
  );

  for (const file of files) {
    const report = (severity: Finding['severity'], line: number, message: string) =>
      findings.push({ severity, file: file.path, line: Math.max(1, line), message });

    if (kindOf(file) === 'test') {
      if (file.status === 'deleted') report('medium', 1, 'A test file is deleted');
      for (const { text, number } of editsOf(file, '+')) {
        if (FOCUSED.test(text)) report('high', number, 'A focused test switches off the others');
        if (SKIPPED.test(text)) report('medium', number, 'A test is skipped');
      }
    } else if (kindOf(file) === 'code' && file.status !== 'deleted') {
      const edits = [...editsOf(file, '+'), ...editsOf(file, '-')];
      // Rust keeps its tests beside the code.
      if (!edits[0] || edits.some(({ text }) => /\bassert(_eq|_ne)?!/.test(text))) continue;
      const sizeable = edits.length >= SIZEABLE;
      if (changedTests.length === 0) {
        report(sizeable ? 'medium' : 'low', edits[0].number, 'Code changed, and no test changed with it');
      } else if (sizeable && !words(moduleName(file)).every((word) => mentioned.has(word))) {
        report('low', edits[0].number, 'Code changed, and no changed test names it');
      }
    }
  }
  return findings;
}

function moduleName({ path }: ChangedFile): string {
  const { name, dir } = posix.parse(path);
  return /^(index|__init__|mod)$/.test(name) ? posix.basename(dir) : name;
}

function words(text: string): string[] {
  return (text.match(/[A-Z]?[a-z]+|[A-Z]+/g) ?? []).map((word) => word.toLowerCase());
}
