import * as z from 'zod/mini';
import type { Outcome } from '../../machines/outcome.js';
import type { RunEvent } from '../../machines/run-event.js';
import type { Team } from '../../runtime/create-team.js';
import { readRecording } from '../../runtime/recording.js';
import { requireTeam } from '../../runtime/store/read-journal.js';
import { definitionOf } from '../../runtime/team-definition.js';
import { requireShape } from '../../values/check-shape.js';
import { SignalboxError } from '../../values/error.js';
import { type Change, compareRuns } from './compare-runs.js';
import { findRegressions } from './find-regressions.js';
import { readRecorded } from './read-recorded.js';
import { COORDINATOR_FUNCTIONS, specialistNames } from './replay-team.js';
import { Replayer } from './replayer.js';

/** What a replay calls. */
export interface ReplayOptions<Context = unknown> {
  /**
   * The names of specialists, and any of `digest`, `verify`, `arbitrate`, `synthesize` and `policy`. A name counts at
   * every depth, and a nested team's name covers all of it. The rest answer from the recording.
   * @default [], which calls nothing
   */
  real?: readonly string[] | 'all';
  /**
   * Runs an action that the recording lacks, in place of rejecting with `unrecorded-action`.
   * @default false
   */
  live?: boolean;
  /** @default the team's */
  context?: Context;
}

/** A recorded run, run again. */
export interface Replay<TeamOutcome = Outcome> {
  outcome: TeamOutcome;
  events: RunEvent<TeamOutcome>[];
  /** One for each delegation that differs from the recording. */
  changes: Change[];
  /** Each way in which the run got worse, as a sentence. Other words alone are not worse. */
  worse: string[];
}

const optionsSchema = z.strictObject({
  real: z.optional(z.union([z.array(z.string()), z.literal('all')], "must be a list of names, or 'all'")),
  live: z.optional(z.boolean()),
  context: z.optional(z.unknown()),
});

/**
 * Runs an exported run again, on a store of its own. A real function's steps and tool calls are answered from the
 * recording when name and input match, and its questions likewise. Rejects with `invalid-recording` or
 * `unrecorded-action`.
 *
 * @example
 * const recording = JSON.parse(await readFile('test/recordings/double-charge.json', 'utf8'));
 * const { worse } = await replayRun(team, recording, { real: ['billing', 'verify'] });
 * expect(worse).toEqual([]);
 */
export async function replayRun<Output, TeamResult, Context>(
  team: Team<Output, TeamResult, Context>,
  recording: unknown,
  options: ReplayOptions<Context> = {},
): Promise<Replay<Outcome<Output, TeamResult>>> {
  const definition = definitionOf(team);
  const {
    real: given = [],
    live = false,
    context = definition.defaults.context,
  } = requireShape(optionsSchema, options, 'replay options', 'invalid-options');
  const names = [...COORDINATOR_FUNCTIONS, ...specialistNames(definition)];
  const real = given === 'all' ? names : given;
  const unknown = real.find((name) => !names.includes(name));
  if (unknown !== undefined)
    throw new SignalboxError(
      'invalid-options',
      `Invalid replay options: nothing is named "${unknown}". Choose from: ${names.join(', ')}.`,
    );

  const checked = readRecording(recording, 'The value');
  requireTeam(checked.run, definition.config.name);
  const replayer = new Replayer(definition, readRecorded(definition, checked), { real, live, context });
  const outcome = await replayer.run();
  const { events } = replayer;
  const changes = compareRuns(checked.events, events);
  const { status } = checked.run;
  const worse = findRegressions(status === 'running' ? undefined : status, outcome.status, changes);
  return { outcome, events, changes, worse } as Replay<Outcome<Output, TeamResult>>;
}
