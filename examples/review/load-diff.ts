import { isUtf8 } from 'node:buffer';
import { spawnSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { basename } from 'node:path';
import { legacyHookDecode } from '@exodus/bytes/encoding-lite.js';

export interface Change {
  /** What is reviewed, for the ticket. It holds no text of the commit's, which could hold a credential. */
  title: string;
  diff: string;
}

/** A team takes no more than this in attachments. */
const MAX_BYTES = 64 * 1024 * 1024;

export function loadFile(path: string): Change {
  try {
    const bytes = readFileSync(path);
    return { title: basename(path), diff: legacyHookDecode(bytes, isUtf8(bytes) ? 'utf-8' : 'windows-1252') };
  } catch (error) {
    throw new Error(`Cannot read ${path}: ${(error as Error).message}`);
  }
}

/** `rev` is a commit, compared with its first parent, or `A..B` or `A...B` as `git diff` reads them. */
export function loadCommits(repo: string, rev = 'HEAD'): Change {
  const git = (...args: string[]) => runGit(repo, args);
  const resolve = (name: string) => {
    const id = git('rev-parse', '--revs-only', '--end-of-options', `${name || 'HEAD'}^{commit}`).trim();
    if (!/^[\da-f]{40,}$/.test(id)) throw new Error(`${repo} has no commit "${name || 'HEAD'}".`);
    return id;
  };
  // Plumbing reads none of the user's diff settings, but for these.
  const compare = (...ids: string[]) =>
    git(
      ...['core.attributesFile=', 'core.bigFileThreshold=512m', 'diff.renameLimit=1000'].flatMap((it) => [
        '-c',
        it,
      ]),
      ...['diff-tree', '--patch', '--root', '--find-renames', '--no-commit-id', ...ids, '--'],
    );

  const [, left = '', dots, right = ''] = /^(.*?)(\.{2,3})(.*)$/.exec(rev) ?? [];
  if (dots) {
    const [from, to] = [resolve(left), resolve(right)];
    const base = dots === '...' ? git('merge-base', from, to).trim() : from;
    return { title: `commits ${rev} of ${basename(repo)}`, diff: compare(base, to) };
  }
  const id = resolve(rev);
  const title = `commit ${id.slice(0, 7)} of ${basename(repo)}`;
  const [parent] = git('rev-parse', `${id}^@`).split('\n');
  if (parent) return { title, diff: compare(parent, id) };
  return { title: `${title}, whole, as this clone has no parent for it`, diff: compare(id) };
}

function runGit(repo: string, args: string[]): string {
  // A git hook sets these, and they would win over `-C`.
  const { GIT_DIR, GIT_WORK_TREE, GIT_INDEX_FILE, GIT_DIFF_OPTS, ...env } = process.env;
  const { error, status, stdout, stderr } = spawnSync('git', ['-C', repo, ...args], {
    env,
    maxBuffer: MAX_BYTES,
  });
  if (error && 'code' in error && error.code === 'ENOBUFS')
    throw new Error('The diff is past the limit of 64 MB.');
  if (error) throw new Error(`Cannot run git (${error.message}). Install it, or pass --diff FILE.`);
  if (status === 0) return stdout.toString();
  const cause = stderr.toString().split('\n')[0] || 'the commits have no common ancestor';
  throw new Error(`git cannot read ${repo} (${cause}). Pass --repo DIR or --diff FILE.`);
}
