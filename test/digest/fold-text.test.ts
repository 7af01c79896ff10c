import { expect, onTestFinished, test, vi } from 'vitest';
import { foldText } from '../../src/digest/fold-text.js';

test.each([
  ['Vietnamese', 'Việt Nam'.normalize('NFD'), 'viet nam'],
  ['Korean', '한국어 '.normalize('NFD'), '한국어 '],
  ['half-width Japanese', 'ﾃﾞｰﾀﾍﾞｰｽ', 'データベース'],
  ['Greek', 'ΟΔΟΣ ΟΔΟΥ ', 'οδος οδου '],
  ['Tamil', 'கொடு '.normalize('NFD'), 'கொடு '],
  ['mathematical letters', '𝐀𝐛𝐜', 'abc'],
])('%s folds the same at any place in a long text', (_, word, folded) => {
  for (let offset = 0; offset < 140; offset++)
    expect(foldText('語'.repeat(offset) + word.repeat(40))).toBe('語'.repeat(offset) + folded.repeat(40));
});

test.each([
  ['marks of two classes', '\u0591\u05b0'],
  ['marks between invisible characters', '\u0591\u200d\u05b0'],
  ['letters that become marks', '\uff9e\u0f73'],
  ['marks outside the basic plane', '\u{1d185}\u{1d167}'],
])('a long run of %s is normalized in short pieces, which keeps the cost linear', (_, unit) => {
  const normalize = vi.spyOn(String.prototype, 'normalize');
  onTestFinished(() => normalize.mockRestore());
  foldText(`a${unit.repeat(5000)}`);
  const longest = Math.max(...normalize.mock.contexts.map((piece) => piece.length));
  expect(longest).toBeGreaterThan(0);
  expect(longest).toBeLessThan(400);
});
