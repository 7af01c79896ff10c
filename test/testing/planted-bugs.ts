import { z } from 'zod';
import { brief, innerTeamOf, lazy, teamOf } from '../teams.js';

const worker = { execute: () => null, outputSchema: z.object({ risks: z.array(z.string()) }) };
const members = { schema: worker, queries: worker };
const team = (options) => teamOf(members, options);
const both = (round) => Object.keys(members).map((to) => brief(to, { angle: `Pass ${round}.` }));
const standing = (results) => results.filter(({ superseded }) => !superseded);
const hasFailed = ({ status }) => status === 'failed';

/** Briefs both specialists, and leaves the later rounds to `later`. */
const after = (later, first = {}) => ({
  digest: (args) =>
    args.round === 1 ? { delegate: both(1), ...first } : (later(args) ?? { delegate: both(args.round) }),
});
const review = (later) => after((args) => later(args) || { answer: 'Reviewed.' }, { next: 'digest' });
const to = (name, handoff) => ({ delegate: [brief(name, { id: 'again', ...handoff })] });

/** Each is a description, a team, the function at fault, and the message that must name the bug. */
export const plantedBugs = [
  [
    'misspells a specialist',
    team({ digest: () => to('querys') }),
    'digest',
    /unknown specialist in round 1: .*"querys"/,
  ],
  [
    'misspells a specialist, and falls back on its next try',
    team({ digest: ({ rejections }) => to(rejections.length > 0 ? 'schema' : 'querys') }),
    'digest',
    /unknown specialist/,
  ],
  [
    'names an attachment that the task lacks',
    team({ digest: () => to('schema', { inputs: ['diff'] }) }),
    'digest',
    /unknown input in round 1: "diff".*add it to the sample task/,
  ],
  [
    'misspells an input in its second pass',
    team(review(() => to('schema', { inputs: ['query'] }))),
    'digest',
    /unknown input in round 2: "query"/,
  ],
  [
    'sends failed work to a specialist that is gone',
    team(review(({ results }) => results.some(hasFailed) && to('fallback'))),
    'digest',
    /unknown specialist in round 2: .*"fallback"/,
  ],
  [
    'builds on the output of work that failed',
    team(review(({ round }) => round === 2 && to('schema', { inputs: ['queries'] }))),
    'digest',
    /unknown input in round \d: "queries" has no output/,
  ],
  [
    'sends a blocker to a specialist that is gone',
    team(
      after(({ results }) =>
        results.some(({ confidence }) => confidence === 'blocker') ? to('admin') : undefined,
      ),
    ),
    'digest',
    /unknown specialist .*"admin"/,
  ],
  [
    'takes a correction for an input',
    team(
      after(({ task }) =>
        task.corrections.length > 0 ? to('schema', { inputs: ['correction'] }) : undefined,
      ),
    ),
    'digest',
    /unknown input .*"correction"/,
  ],
  [
    'calls in a specialist that is gone on the third pass',
    team(after(({ round }) => (round > 2 ? to('senior') : undefined))),
    'digest',
    /unknown specialist in round 3/,
  ],
  [
    'plans new work for ever',
    team({ digest: ({ round }) => ({ delegate: both(round), next: 'digest' }) }),
    'digest',
    /never stops planning/,
  ],
  [
    'repeats one plan for ever',
    team({ digest: () => ({ delegate: both(1), next: 'digest' }) }),
    'digest',
    /never stops planning in round 2/,
  ],
  [
    'retries for ever, since a failure that was redone still counts',
    team(
      review(({ results, round }) => results.some(hasFailed) && { delegate: both(round), next: 'digest' }),
    ),
    'digest',
    /never stops planning/,
  ],
  [
    'asks for the deep route, and never stops after a failure',
    team(
      after(
        ({ results, round }) =>
          results.some(hasFailed) ? { delegate: both(round), next: 'digest' } : { answer: null },
        { next: 'digest', route: 'deep' },
      ),
    ),
    'digest',
    /never stops planning/,
  ],
  [
    'redoes only failed work, so low confidence gets an empty plan',
    team(
      after(({ results }) => ({
        delegate: standing(results)
          .filter(hasFailed)
          .map(({ id }) => brief(id)),
      })),
    ),
    'digest',
    /no plan that passes the gate .*\(malformed\)/,
  ],
  [
    'forwards the ticket',
    team({ digest: () => ({ delegate: [lazy('schema')] }) }),
    'digest',
    /no plan that passes the gate .*\(echo\)/,
  ],
  [
    'briefs more than its default route allows',
    team({ routes: { standard: { maxDelegations: 1 } } }),
    'digest',
    /\(over-envelope\)/,
  ],
  [
    'never proceeds',
    team({ digest: () => ({ cannotProceed: 'No access.' }) }),
    'digest',
    /No run can complete.*blocked \(cannot-proceed\)/,
  ],
  [
    'plans more than the budget allows',
    team({ budget: { delegations: 1 } }),
    'digest',
    /No run can complete.*\(budget\)/,
  ],
  [
    'misspells a specialist of a nested team',
    teamOf({
      inner: innerTeamOf(members, {
        digest: () => ({
          delegate: [
            {
              ...brief('querys'),
              problemStatement: 'Replica west lags behind vacuum_7.',
              acceptanceCriteria: ['Peak delay appears beside its timestamp'],
            },
          ],
        }),
      }),
    }),
    'digest',
    /unknown specialist in round 1 of "inner"/,
  ],
  [
    'denies every output',
    team({ policy: ({ type }) => ({ verdict: type === 'output' ? 'deny' : 'allow' }) }),
    'policy',
    /No run can complete.*blocked \(policy\)/,
  ],
  [
    'is never satisfied',
    team({ verify: () => ({ unmet: ['Not good enough.'] }) }),
    'verify',
    /No run can complete.*partial/,
  ],
  [
    'reads the output of a failed result',
    team({ synthesize: ({ results }) => standing(results).flatMap(({ output }) => output.risks) }),
    'synthesize',
    /Your synthesize threw/,
  ],
].map(([bug, planted, name, message]) => ({ bug, team: planted, name, message }));

/** Teams that look like the planted ones, and are right. */
export const soundTeams = [
  ['writes the same plan each time', team({})],
  [
    'reviews the results, and redoes what failed once',
    team(review(({ results, round }) => round === 2 && results.some(hasFailed) && { delegate: both(round) })),
  ],
  [
    'needs seven passes',
    team({ digest: ({ round }) => ({ delegate: both(round), next: round < 7 ? 'digest' : 'synthesize' }) }),
  ],
  [
    'uses every round of the deep route',
    team({
      digest: ({ round, route, envelope }) => ({
        delegate: both(round),
        route: 'deep',
        next: route !== 'deep' || round < envelope.maxRounds ? 'digest' : 'synthesize',
      }),
    }),
  ],
  [
    'fixes a refused plan',
    team({
      digest: ({ rejections, round }) => ({
        delegate: rejections.length > 0 ? both(round) : [lazy('schema')],
      }),
    }),
  ],
];
