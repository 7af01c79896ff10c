import type { Draft, Effects } from '../../machines/effects.js';
import { readDraft } from '../../runtime/calls/read-draft.js';
import type { Job } from '../../runtime/core/job.js';
import type { Plan } from '../../runtime/functions.js';
import type { TeamDefinition } from '../../runtime/team-definition.js';
import { teamsAlong } from '../../runtime/team-definition.js';
import { clone } from '../../values/json.js';
import { hasFunction, type RealFunction, type ScriptedTeam } from '../script/scripted-team.js';
import { MADE_UP } from '../script/stand-in.js';
import { writeDigest } from '../script/write-digest.js';

const FUNCTION_OF: Partial<Record<keyof Effects, RealFunction>> = {
  digest: 'digest',
  verify: 'verify',
  arbitrate: 'arbitrate',
  synthesize: 'synthesize',
  screen: 'policy',
  judgeEscalation: 'policy',
  judgeOutput: 'policy',
};

/** The results of a team's jobs when all goes well. */
export class Script {
  readonly scripted: ScriptedTeam;
  /** The gate is the most expensive part of a step, and a search asks for the same few plans many times. */
  readonly #drafts = new Map<string, Draft>();

  constructor(scripted: ScriptedTeam) {
    this.scripted = scripted;
  }

  teamOf({ node }: Job): TeamDefinition {
    return teamsAlong(this.scripted.team, node.lineage).at(-1) as TeamDefinition;
  }

  /** Whether the effect calls a function of the user's. Without one, the runtime has a default. */
  callsUser(job: Job): boolean {
    const name = FUNCTION_OF[job.effect.name];
    if (name === 'policy') return this.#hasPolicy(job);
    return name ? hasFunction(this.teamOf(job), name) : job.effect.name === 'execute';
  }

  isReal({ effect }: Job): boolean {
    return this.scripted.real.some((name) => name === FUNCTION_OF[effect.name]);
  }

  /** Who does the effect, in words. A real digest chooses the ids, so delegations then go by position. */
  nameOf({ effect, node }: Job): string {
    const place = this.scripted.real.includes('digest')
      ? `delegation ${node.key
          .slice(1)
          .replace(/\d+/g, (index) => `${Number(index) + 1}`)
          .replaceAll('/', '.')}`
      : `"${node.path.join(' > ')}"`;
    if (effect.name === 'execute') return place;
    const name = FUNCTION_OF[effect.name] ?? effect.name;
    return node.key ? `${name} for ${place}` : name;
  }

  valueOf(job: Job): unknown {
    const { effect, node } = job;
    const team = this.teamOf(job);
    switch (effect.name) {
      case 'recall':
        return [];
      case 'digest':
        return this.draft(job, team.specialists.size > 0 ? this.plan(job) : { answer: MADE_UP });
      case 'screen':
        return { rejections: [] };
      case 'store':
        return { stored: effect.args.keys.length };
      case 'execute':
        return this.scripted.outputOf([...node.lineage, effect.args.digest.handoff.to], node.path);
      case 'verify':
        return { unmet: [] };
      case 'arbitrate':
        return team.coordinator.arbitrate ? { decision: 'The evidence stands.' } : {};
      case 'judgeEscalation':
      case 'judgeOutput':
        return { verdict: 'allow' };
      case 'synthesize': {
        const standing = effect.args.results.filter(
          ({ status, superseded }) => status === 'done' && !superseded,
        );
        const output = team.coordinator.synthesize
          ? this.scripted.outputOf(node.lineage, node.path)
          : Object.fromEntries(standing.map((result) => [result.id, result.output]));
        return { output, needsPolicy: team.policies.length > 0 };
      }
      default:
        return null;
    }
  }

  /** Briefs as many of the team as the route allows. With `chained`, the second waits on the first. */
  plan(
    job: Job,
    { chained = false, round = (job.effect.args as Effects['digest']['args']).round } = {},
  ): Plan {
    const { envelopes, route } = job.effect.args as Effects['digest']['args'];
    const names = [...this.teamOf(job).specialists.keys()].slice(0, envelopes[route].maxDelegations);
    const depth = job.node.lineage.length;
    const handoffOf = (to: string, index: number) =>
      chained && index === 1 ? { to, inputs: names.slice(0, 1) } : { to };
    return { delegate: names.map((to, index) => writeDigest(handoffOf(to, index), { depth, round })) };
  }

  /** Puts what a scripted digest returns through the real gate. */
  draft(job: Job, returned: unknown): Draft {
    const args = job.effect.args as Effects['digest']['args'];
    const key = JSON.stringify([
      job.node.lineage,
      args.route,
      args.maxRoute,
      args.results.map(({ status, confidence }) => [status, confidence]),
      returned,
    ]);
    const draft =
      this.#drafts.get(key) ?? readDraft(returned, args as never, this.teamOf(job), this.#hasPolicy(job));
    this.#drafts.set(key, draft);
    // The interlock knows a plan by identity, so each use needs its own.
    return clone(draft);
  }

  #hasPolicy({ effect, node }: Job): boolean {
    const lineage = (effect.name === 'judgeEscalation' && effect.args.escalation?.lineage) || node.lineage;
    return teamsAlong(this.scripted.team, lineage).some((team) => team.policies.length > 0);
  }
}
