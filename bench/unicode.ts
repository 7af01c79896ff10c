// Shows that the gate and recall cost time in proportion to their text: npx tsx bench/unicode.ts
// Each text is timed at two sizes, the second 8 times the first. Linear cost gives a ratio near 8, and quadratic 64.
import { checkDigest } from '../src/digest/check-digest.js';
import { recallTerms } from '../src/recall/recall-terms.js';

const GROWTH = 8;
const HIGHEST_RATIO = 20;

const UNITS = {
  English: 'the ledger export reads it ',
  'one long word': 'e',
  accents: '\u0301\u0316',
  'Hebrew marks': '\u0591\u05b0',
  'marks and joiners': '\u0591\u200d\u05b0',
  'Tibetan vowels': '\u0f73',
  'half-width voicing marks': '\u0591\uff9e',
  'musical marks': '\u{1d185}\u{1d167}',
  'Kirat Rai vowels': '\u{16d67}',
  'Kannada vowels': '\u0cc6\u0cc2\u0cd5',
  Chinese: '数据库迁移',
  Hangul: '한국어',
  'Hangul letters': '\u1100\u1161\u11a8\u1161',
  Thai: 'น้ำที่',
  'Arabic ligatures': '\ufdfa',
  'Greek sigmas': 'Σ\u02b0.',
  'dotted capitals': 'İ',
  emoji: '👩\u200d👩\u200d👧🇩🇪',
  'lone surrogates': '\ud800',
  'invisible characters': '\u200b\u202e',
  spaces: '\u3000',
  brackets: ']',
};

const digestOf = (problemStatement: string) => ({
  problemStatement,
  acceptanceCriteria: ['Every query that reads legacy_total is listed'],
  recalledContext: '',
  decisions: [],
  handoff: { to: 'worker', deliverable: 'The affected queries' },
});

/** `bytes` is close to the most that each may be given. */
const READERS = [
  { name: 'ticket', bytes: 1_000_000, read: (ticket: string) => checkDigest(digestOf('Why?'), { ticket }) },
  { name: 'digest', bytes: 15_000, read: (text: string) => checkDigest(digestOf(text), { ticket: text }) },
  { name: 'recall', bytes: 16_000, read: (text: string) => recallTerms(text) },
];

/** Milliseconds of CPU for one call, as the best of three rounds that each read about 300 kB or more. */
function time(read: (text: string) => unknown, unit: string, bytes: number): number {
  const text = `a${unit.repeat(bytes / Buffer.byteLength(unit))}z`;
  const calls = Math.ceil(300_000 / bytes);
  const rounds = Array.from({ length: 3 }, () => {
    const before = process.cpuUsage();
    for (let call = 0; call < calls; call++) read(text);
    const { user, system } = process.cpuUsage(before);
    return (user + system) / calls / 1000;
  });
  return Math.min(...rounds);
}

for (const [kind, unit] of Object.entries(UNITS)) {
  const cells = READERS.map(({ name, bytes, read }) => {
    const large = time(read, unit, bytes);
    const ratio = large / time(read, unit, bytes / GROWTH);
    if (ratio > HIGHEST_RATIO) process.exitCode = 1;
    return `${name} ${large.toFixed(1).padStart(6)} ms, x${ratio.toFixed(1).padEnd(5)}`;
  });
  console.log(kind.padEnd(26), cells.join('  '));
}
