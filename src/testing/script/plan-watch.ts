import type { Rejection, RejectionCode } from '../../digest/digest.js';
import { MAX_TRIES } from '../../machines/guards.js';
import { meetsBar } from '../../machines/outcome.js';
import type { RunEvent } from '../../machines/run-event.js';
import { isDeeper, moveToward, ROUTES, type Route } from '../../routes/route.js';
import type { RunEventOf } from '../../runtime/read-trace.js';
import type { TeamDefinition } from '../../runtime/team-definition.js';
import { isRecord } from '../../values/json.js';
import { placeOf, teamOf } from '../invariants/read-events.js';
import { SAMPLE_TEXT } from './sample-output.js';
import type { ScriptedTeam } from './scripted-team.js';
import { MADE_UP } from './stand-in.js';

/** One call of a real `digest`. */
export interface Try {
  team: TeamDefinition;
  path: string[];
  route: Route;
  returned: unknown;
  readStandIn: boolean;
}

/** Something wrong with what a `digest` planned. */
export interface PlanFinding {
  /** A `doubt` may be due to made-up data. A `warning` is about a route that the team is not on by default. */
  level: 'fault' | 'doubt' | 'warning';
  message: string;
}

/** How one team's planning has gone so far. */
interface Planning {
  last: Try;
  /** The number of the last accepted plan. */
  round: number;
  refusals: number;
  /** Plans in a row that asked for another pass, with no failure, signal or correction since the first. */
  quietPasses: number;
  roundsAllowed: number;
}

/** The route on which a run starts if its caller names none. */
export const defaultRouteOf = ({ defaults }: TeamDefinition): Route =>
  moveToward(defaults.route ?? 'standard', 'fast', defaults.maxRoute ?? 'deep');

const NEVER_STOPS_HINT = 'If it waits for a certain output, give that output as a sample.';

/**
 * Follows the plans of a real `digest` through one run. The runtime survives a bad plan, by refusing it or by
 * running out of rounds, so no invariant breaks and nothing throws.
 */
export class PlanWatch {
  readonly #defaultRoute: Route;
  readonly #who: string;
  readonly #report: (finding: PlanFinding) => void;
  readonly #teams = new Map<string, Planning>();

  constructor({ team, playsPlans }: ScriptedTeam, report: (finding: PlanFinding) => void) {
    this.#defaultRoute = defaultRouteOf(team);
    this.#who = playsPlans ? 'The recorded digest' : 'Your digest';
    this.#report = report;
  }

  noteTry(last: Try): void {
    const place = placeOf(last.path);
    const fresh = { round: 0, refusals: 0, quietPasses: 0, roundsAllowed: 0 };
    this.#teams.set(place, { ...(this.#teams.get(place) ?? fresh), last });
  }

  hear(event: RunEvent): void {
    const planning = this.#teams.get(placeOf(event.path));
    if (event.type === 'delegation.started') this.#teams.delete(placeOf(event.path));
    if (event.type === 'delegation.finished' && !meetsBar(event.result)) this.#disturb(teamOf(event));
    if (event.type === 'signal.routed' || event.type === 'run.steered')
      for (const place of this.#teams.keys()) this.#disturb(place);
    if (!planning) return;
    if (event.type === 'phase.changed') planning.refusals = 0;
    if (event.type === 'digest.rejected') this.#judgeRefusal(planning, event);
    if (event.type === 'digest.accepted' && event.round > planning.round) this.#countPass(planning, event);
  }

  #disturb(place: string): void {
    const planning = this.#teams.get(place);
    if (planning) planning.quietPasses = 0;
  }

  #countPass(planning: Planning, event: RunEventOf<'digest.accepted'>): void {
    const { team, returned } = planning.last;
    const { next, route } = isRecord(returned) ? returned : {};
    if (planning.round === 0) planning.roundsAllowed = this.#countRounds(team, route);
    planning.round = event.round;
    planning.quietPasses = next === 'digest' ? planning.quietPasses + 1 : 0;
    if (planning.quietPasses < planning.roundsAllowed) return;
    const message = `${this.#who} never stops planning${where(event)}: all went well, and it still returns next: 'digest' when it has used all the rounds of a run (${planning.roundsAllowed}). ${NEVER_STOPS_HINT}`;
    this.#report({ level: 'fault', message });
  }

  /** The rounds of a run that starts as usual, and whose first plan asks for this route. */
  #countRounds({ config: { envelopes, maxRoute = 'deep' } }: TeamDefinition, asked: unknown): number {
    const wanted = ROUTES.find((route) => route === asked) ?? 'fast';
    const first = moveToward(moveToward(wanted, this.#defaultRoute, 'deep'), 'fast', maxRoute);
    const routes = ROUTES.filter((route) => !isDeeper(first, route) && !isDeeper(route, maxRoute));
    return routes.reduce((sum, route) => sum + envelopes[route].maxRounds, 0);
  }

  #judgeRefusal(planning: Planning, event: RunEventOf<'digest.rejected'>): void {
    const { rejections, plan } = event;
    const find = (...codes: RejectionCode[]) => rejections.find(({ code }) => codes.includes(code));
    const unknown = find('unknown-target', 'unknown-input');
    if (unknown) {
      const level = isMadeUp(unknown.message) ? 'doubt' : 'fault';
      this.#report({ level, message: `${this.#who} ${describeUnknown(unknown, event)}` });
      return;
    }
    // The gate's reasons are meant to be acted on, so any other refusal counts only if it is the last try.
    if (++planning.refusals < MAX_TRIES) return;
    const refused = ({ code, message }: Rejection) =>
      `${this.#who} has no plan that passes the gate${where(event)}, in ${MAX_TRIES} tries (${code}): ${message}`;
    const invalid = find('malformed', 'cycle', 'echo', 'empty');
    const tooLarge = find('over-envelope');
    if (invalid) {
      const mayBeData = planning.last.readStandIn || isMadeUp(JSON.stringify(plan ?? null));
      this.#report({ level: mayBeData ? 'doubt' : 'fault', message: refused(invalid) });
    } else if (tooLarge) {
      const { route } = planning.last;
      if (!isDeeper(this.#defaultRoute, route)) this.#report({ level: 'fault', message: refused(tooLarge) });
      else
        this.#report({
          level: 'warning',
          message: `A run on the ${route} route is blocked. ${tooLarge.message}`,
        });
    } else if (find('repeat') && planning.quietPasses > 0) {
      const message = `${this.#who} never stops planning${where(event)}: it returned next: 'digest', and then asks only for work that is already done. ${NEVER_STOPS_HINT}`;
      this.#report({ level: 'fault', message });
    }
  }
}

const isMadeUp = (text: string) => text.includes(MADE_UP) || text.includes(JSON.stringify(SAMPLE_TEXT));

const where = ({ round, path }: { round: number; path: string[] }) =>
  ` in round ${round}${path.length > 0 ? ` of "${path.join(' > ')}"` : ''}`;

function describeUnknown({ code, message }: Rejection, event: RunEventOf<'digest.rejected'>): string {
  if (code === 'unknown-target') return `names an unknown specialist${where(event)}: ${message}`;
  const hint =
    event.round === 1
      ? ' If it is an attachment, add it to the sample task, as with --attach NAME=PATH.'
      : '';
  return `names an unknown input${where(event)}: ${message}${hint}`;
}
