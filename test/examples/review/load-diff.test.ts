import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { describe, expect, it } from 'vitest';
import { loadCommits, loadFile } from '../../../examples/review/load-diff.js';
import { readDiff } from '../../../examples/review/read-diff.js';
import { makeFolder, makeRepo } from './make-repo.js';
import { harmless } from './write-diff.js';

const paths = async (...args) => (await readDiff(loadCommits(...args).diff)).map(({ path }) => path);

describe('loadFile', () => {
  const utf16 = (text) => Buffer.from(text, 'utf16le');

  it.each([
    ['as PowerShell saves it', utf16(`\uFEFF${harmless}`)],
    ['with the high byte first', utf16(`\uFEFF${harmless}`).swap16()],
  ])('reads UTF-16 %s', (_, bytes) => {
    const path = join(makeFolder(), 'change.diff');
    writeFileSync(path, bytes);
    expect(loadFile(path).diff).toBe(harmless);
  });
});

describe('loadCommits', () => {
  it('takes a root commit whole, and a later one against its parent', async () => {
    const { dir, commit } = makeRepo();
    commit('a.js');
    expect(await paths(dir)).toEqual(['a.js']);
    commit('b.js');
    expect(await paths(dir)).toEqual(['b.js']);
  });

  it('takes what a merge brought in, and ranges as git diff does', async () => {
    const { dir, git, commit } = makeRepo();
    commit('a.js');
    git('switch', '-c', 'topic');
    commit('topic.js');
    git('switch', 'main');
    commit('main.js');
    expect(await paths(dir, 'main...topic')).toEqual(['topic.js']);
    expect(await paths(dir, 'main..topic')).toEqual(['main.js', 'topic.js']);
    git('merge', 'topic', '-m', 'Merge');
    expect(await paths(dir)).toEqual(['topic.js']);
  });

  it('takes the only commit of a shallow clone whole, and says so', async () => {
    const { dir, git, commit } = makeRepo();
    commit('a.js');
    commit('b.js');
    const clone = makeFolder();
    git('clone', '--depth=1', pathToFileURL(dir).href, clone);
    expect(await paths(clone)).toEqual(['a.js', 'b.js']);
    expect(loadCommits(clone).title).toContain('no parent');
  });

  it("gives the same diff whatever the user's git settings", () => {
    const { dir, git, commit } = makeRepo();
    commit('a.js', 'one\n\ntwo\n');
    commit('a.js', 'one\n\nthree\n');
    const { diff } = loadCommits(dir);
    writeFileSync(join(dir, 'attributes'), '* -diff\n');
    git('config', 'core.attributesFile', join(dir, 'attributes'));
    git('config', 'core.bigFileThreshold', '1');
    git('config', 'color.ui', 'always');
    git('config', 'diff.noprefix', 'true');
    git('config', 'diff.external', 'false');
    expect(diff).toContain('+three');
    expect(loadCommits(dir).diff).toBe(diff);
  });

  it.each(['nowhere', '--all', '--output=out..HEAD'])(
    'takes %s for a name, and finds no such commit',
    (rev) => {
      const { dir, commit } = makeRepo();
      commit('a.js');
      expect(() => loadCommits(dir, rev)).toThrow(/has no commit/);
    },
  );

  it('says what to pass when the folder is no repository', () => {
    expect(() => loadCommits(makeFolder())).toThrow(/--repo DIR or --diff FILE/);
  });
});
