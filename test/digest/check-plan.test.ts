import { expect, test, vi } from 'vitest';
import { brief, lazy, statusesOf, TICKET, teamOf, watch } from '../teams.js';

const plan = (...delegate) => ({ delegate });

test.each([
  ['prose', 'Ask the researcher', 'malformed', 'exactly one of'],
  ['nothing', undefined, 'malformed', 'exactly one of'],
  ['an empty plan', plan(), 'malformed', 'delegate must not be empty'],
  [
    'an object for a string',
    plan({ ...brief('researcher'), problemStatement: { text: 'x' } }),
    'malformed',
    'problemStatement must be a string, not an object',
  ],
  ['a clashing id', plan(brief('researcher'), brief('researcher')), 'malformed', 'used twice'],
  ['a reserved id', plan(brief('researcher', { id: 'all' })), 'malformed', 'reserved'],
  [
    'an oversized digest',
    plan(brief('researcher', { angle: 'x'.repeat(17_000) })),
    'malformed',
    'digest size limit of 16 kB',
  ],
  [
    'an id that is also an attachment',
    plan(brief('researcher', { id: 'diff' }), brief('writer', { inputs: ['diff'] })),
    'malformed',
    'both',
  ],
  ['one echo beside a good digest', plan(brief('writer'), lazy('researcher')), 'echo', 'ticket'],
  ['a misspelt name', plan(brief('reseacher')), 'unknown-target', 'researcher, writer'],
  [
    'a missing input',
    plan(brief('writer', { inputs: ['constructor'] })),
    'unknown-input',
    'from: diff. Or remove',
  ],
  [
    'a circle',
    plan(brief('writer', { inputs: ['researcher'] }), brief('researcher', { inputs: ['writer'] })),
    'cycle',
    'writer > researcher > writer',
  ],
  [
    'too many delegations',
    plan(...Array.from({ length: 9 }, (_, n) => brief('writer', { id: `w${n}` }))),
    'over-envelope',
    'allows 8',
  ],
])('%s is refused three times, and nobody starts', async (_, returned, code, words) => {
  const execute = vi.fn();
  const digest = vi.fn(() => returned);
  const { outcome, of } = await watch(
    teamOf({ researcher: execute, writer: execute }, { digest }),
    {},
    { ticket: TICKET, attachments: { diff: '+1' } },
  );

  expect(outcome.status).toBe('blocked');
  expect(of('digest.rejected')).toHaveLength(3);
  expect(digest.mock.calls[1][0].rejections[0]).toMatchObject({
    code,
    message: expect.stringContaining(words),
  });
  expect(execute).not.toHaveBeenCalled();
});

test('a refused plan goes back with its rejections, and the mended one passes', async () => {
  const digest = vi.fn(({ rejections }) => plan(rejections.length > 0 ? brief('a') : lazy('a')));
  const outcome = await teamOf({ a: () => 1 }, { digest }).run(TICKET);
  expect(outcome.status).toBe('completed');
  expect(digest.mock.calls[1][0]).toMatchObject({ round: 1, refused: plan(lazy('a')) });
});

test.each([[' Researcher '], [['researcher']]])('the clear form %j of a name resolves', async (to) => {
  const outcome = await teamOf({ researcher: () => 1 }, { digest: () => plan(brief(to)) }).run(TICKET);
  expect(outcome.output).toEqual({ researcher: 1 });
});

test('a plan of only finished work is a repeat', async () => {
  const { outcome, of } = await watch(
    teamOf({ a: () => 1 }, { digest: () => ({ ...plan(brief('a')), next: 'digest' }) }),
  );
  expect(of('digest.rejected')[0].rejections[0].code).toBe('repeat');
  expect(statusesOf(outcome)).toEqual(['a:done']);
});

test('beside new work finished work is skipped, unless its input is redone', async () => {
  const digest = ({ round }) => ({
    ...plan(brief('a', { angle: `Pass ${round}.` }), brief('b', { inputs: ['a'] }), brief('c')),
    next: round === 1 ? 'digest' : 'synthesize',
  });
  const outcome = await teamOf({ a: () => 1, b: () => 2, c: () => 3 }, { digest }).run(TICKET);
  expect(outcome.results.map(({ id, superseded }) => `${id}${superseded ? ' superseded' : ''}`)).toEqual([
    'a superseded',
    'b superseded',
    'c',
    'a',
    'b',
  ]);
});

test('a plan that asks for a deeper route is held to that envelope', async () => {
  const digest = () => ({
    ...plan(...Array.from({ length: 20 }, (_, n) => brief('a', { id: `a${n}` }))),
    route: 'deep',
  });
  const team = teamOf({ a: () => 1 }, { digest });
  expect(await team.run(TICKET, { route: 'fast' })).toMatchObject({ status: 'completed', route: 'deep' });
  expect(await team.run(TICKET, { route: 'fast', maxRoute: 'standard' })).toMatchObject({
    status: 'blocked',
    route: 'fast',
  });
});
