import * as z from 'zod/mini';
import type { Outcome } from '../../machines/outcome.js';
import type { RunEvent } from '../../machines/run-event.js';
import type { Team } from '../../runtime/create-team.js';
import type { Recording } from '../../runtime/export-run.js';
import { readRecording } from '../../runtime/recording.js';
import { requireTeam } from '../../runtime/store/read-journal.js';
import { definitionOf } from '../../runtime/team-definition.js';
import { requireShape } from '../../values/check-shape.js';
import { SignalboxError } from '../../values/error.js';
import { type Change, compareRuns } from './compare-runs.js';
import { readRecorded } from './read-recorded.js';
import { COORDINATOR_FUNCTIONS, specialistNames } from './replay-team.js';
import { Replayer } from './replayer.js';

/** What a replay calls. */
export interface ReplayOptions<Context = unknown> {
  /**
   * The names of specialists, and any of `digest`, `verify`, `arbitrate`, `synthesize` and `policy`. A name counts at
   * every depth, and a nested team's name covers all of it. The rest answer from the recording.
   * @default []
   */
  real?: readonly string[];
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
}

const optionsSchema = z.strictObject({
  real: z.optional(z.array(z.string())),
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
 * const { outcome, changes } = await replayRun(team, recording, { real: ['billing', 'verify'] });
 * expect(changes.filter(({ unmet }) => unmet?.after)).toEqual([]);
 */
export async function replayRun<Output, TeamResult, Context>(
  team: Team<Output, TeamResult, Context>,
  recording: Recording,
  options: ReplayOptions<Context> = {},
): Promise<Replay<Outcome<Output, TeamResult>>> {
  const definition = definitionOf(team);
  const {
    real = [],
    live = false,
    context = definition.defaults.context,
  } = requireShape(optionsSchema, options, 'replay options', 'invalid-options');
  const names = [...COORDINATOR_FUNCTIONS, ...specialistNames(definition)];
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
  return { outcome, events, changes: compareRuns(checked.events, events) } as Replay<
    Outcome<Output, TeamResult>
  >;
}
