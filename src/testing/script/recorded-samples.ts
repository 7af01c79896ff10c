import type { Digest } from '../../digest/digest.js';
import type { Draft } from '../../machines/effects.js';
import type { RunEvent } from '../../machines/run-event.js';
import type { Task } from '../../machines/task.js';
import type { Route } from '../../routes/route.js';
import { Core } from '../../runtime/core/core.js';
import type { Entry, RunConfig } from '../../runtime/core/entry.js';
import { type CheckedRecording, readRecording } from '../../runtime/recording.js';
import type { TeamDefinition } from '../../runtime/team-definition.js';
import { type Reason, SignalboxError } from '../../values/error.js';
import { isRecord, type Json } from '../../values/json.js';
import { placeOf } from '../invariants/read-events.js';

/** What one team's coordinator did in a recorded run. */
export interface RecordedPlanning {
  /** The accepted plans, by round. */
  plans: Digest[][];
  /** The route on which its last delegation started. */
  route?: Route;
  /** The last plan that was refused, if none was accepted after it. */
  refused?: Json;
  /** What `digest` returned last, if that was not an accepted plan. */
  ending?: Json;
  synthesized?: boolean;
  output?: Json;
}

/** The samples that a recording gives. */
export interface RecordedSamples {
  task: Task;
  corrections: number;
  /** By `placeOf` the team's path. A nested team that ran twice there has its last run. */
  teams: Map<string, RecordedPlanning>;
  /** The outputs of finished work, oldest first. */
  outputs: { specialist: string; path: string[]; output: Json }[];
}

/** Throws `invalid-recording` for a recording that is damaged, newer, or of another team. The message calls it `name`. */
export function readRecordedSamples(value: unknown, name: string, team: TeamDefinition): RecordedSamples {
  const recording = readRecording(value, name);
  const { entries } = recording;
  const start = entries.find((entry) => entry.type === 'start');
  const config: RunConfig | undefined = start?.config;
  if (config?.team.name !== team.config.name) {
    const message = `${name} is a run of the team "${config?.team.name}", and this team is "${team.config.name}".`;
    throw new SignalboxError('invalid-recording', message);
  }
  const attachments = Object.assign({}, config.task.attachments, ...entries.map(earlierAttachmentsOf));
  const run: RecordedSamples = {
    task: { ...config.task, attachments },
    corrections: 0,
    teams: new Map(),
    outputs: [],
  };
  for (const event of replayEvents(recording)) note(run, event);
  return run;
}

/**
 * The journal is known to replay, so the events that it gives need no checks of their own. A fork's origin comes
 * first, for the plans of the nested teams whose results the fork reused.
 */
function replayEvents({ entries, origin }: CheckedRecording): RunEvent[] {
  const core = new Core().start();
  const events = entries.flatMap((entry) => core.apply(entry).events);
  core.root?.stop();
  return [...(origin ? replayEvents(origin) : []), ...events];
}

/** In a thread, a plan may name the attachments of earlier turns, which are not in the task. */
function earlierAttachmentsOf(entry: Entry): Task['attachments'] | undefined {
  if (entry.type !== 'done' || !/\/digest\.\d+$/.test(entry.job)) return undefined;
  const draft = entry.value as Draft;
  return draft.kind === 'plan' ? draft.plan.attachments : undefined;
}

function note(run: RecordedSamples, event: RunEvent): void {
  const place = placeOf(event.path);
  if (event.type === 'run.steered') run.corrections++;
  if (event.type === 'phase.changed' && event.phase === 'recalling') run.teams.set(place, { plans: [] });
  if (event.type === 'delegation.started') {
    const parent = run.teams.get(placeOf(event.path.slice(0, -1)));
    if (parent) parent.route = event.route;
  }
  if ('result' in event && event.result.status === 'done') {
    const { specialist, output } = event.result;
    run.outputs.push({ specialist, path: event.path, output: output as Json });
  }

  const team = run.teams.get(place);
  if (!team) return;
  if (event.type === 'phase.changed' && event.phase !== 'closing')
    team.synthesized = event.phase === 'synthesizing';
  if (event.type === 'digest.rejected') team.refused = event.plan;
  if (event.type === 'digest.accepted') {
    team.plans[event.round - 1] = [...(team.plans[event.round - 1] ?? []), event.digest];
    team.refused = undefined;
  }
  if (event.type === 'delegation.finished') noteEnd(team, event.result.output, event.result.error);
  if (event.type === 'run.finished') noteEnd(team, event.outcome.output, event.outcome.reason);
}

function noteEnd(team: RecordedPlanning, output: unknown, reason: Reason | undefined): void {
  const wasRefused = reason?.code === 'no-digest' || reason?.code === 'policy';
  team.output = output as Json | undefined;
  if (reason?.code === 'cannot-proceed') team.ending = { cannotProceed: reason.message };
  else if (wasRefused && isRecord(team.refused)) team.ending = { ...team.refused, next: 'synthesize' };
  else if (team.output !== undefined && !team.synthesized) team.ending = { answer: team.output };
}
