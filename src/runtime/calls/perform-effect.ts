import * as z from 'zod/mini';
import type { Rejection } from '../../digest/digest.js';
import type { Effects, Verdict } from '../../machines/effects.js';
import type { Result } from '../../machines/outcome.js';
import { extractEntries } from '../../recall/extract-entries.js';
import { requireShape } from '../../values/check-shape.js';
import { clone, type Json, toJson } from '../../values/json.js';
import type { CalledEffect } from '../core/commands.js';
import type { CallInfo, Toolkit, Write } from '../functions.js';
import { searchRuns } from '../store/list-runs.js';
import { type TeamDefinition, teamsAlong } from '../team-definition.js';
import { applyPolicies } from './apply-policies.js';
import { loadEarlierAttachments } from './earlier-attachments.js';
import { executeSpecialist } from './execute-specialist.js';
import { createWriter } from './output-writer.js';
import { readDraft } from './read-draft.js';
import type { CallSession } from './session.js';
import { callUser } from './toolkit.js';

const RECALLED_ENTRIES = 5;
/** How many of a thread's newest turns `recall: 'thread'` looks at. */
const RECALLED_TURNS = 100;

const verificationSchema = z.object({ unmet: z.array(z.string()) });
const decisionSchema = z.nullable(z.object({ decision: z.nullish(z.string()) }));

type Performers = {
  [Effect in CalledEffect as Effect['name']]: (
    session: CallSession,
    team: TeamDefinition,
    args: Effect['args'],
  ) => Promise<Effects[Effect['name']]['value']>;
};

/** What each effect does, given the team that it belongs to. */
export const performers: Performers = {
  async recall(session, team, { ticket }) {
    const { scope, thread, recall } = session.request;
    if (scope === '' || recall === false || (recall === 'thread' && thread === undefined)) return [];
    return session.useStore(async (store) => {
      const query = { scope, team: team.config.name, text: ticket, limit: RECALLED_ENTRIES };
      if (recall !== 'thread') return store.knowledge.recall(query);
      const filter = { scope, team: session.environment.team.config.name, thread, limit: RECALLED_TURNS };
      const runIds = (await searchRuns(store, filter, 'A thread')).map(({ runId }) => runId);
      // A user's own store may not know `runIds`.
      return (await store.knowledge.recall({ ...query, runIds })).filter(({ runId }) =>
        runIds.includes(runId),
      );
    });
  },

  async digest(session, team, args) {
    const { envelopes, maxRoute: _maxRoute, ...known } = args;
    const roster = [...team.specialists].map(([name, { description }]) => ({ name, description }));
    const given = { ...known, roster, envelope: envelopes[args.route] };
    const returned = await withWriter(session, team, (write) =>
      consult(session, team, 'digest', given, (all) => team.coordinator.digest({ ...all, write })),
    );
    const earlier = await loadEarlierAttachments(session, returned, args);
    return readDraft(
      returned,
      args,
      team,
      policiesOver(session, session.request.lineage).length > 0,
      earlier,
    );
  },

  async screen(session, team, { task, plan }) {
    const digests = plan?.digests.map(({ digest }) => digest) ?? [];
    const policies = policiesOver(session, session.request.lineage);
    const verdicts = await applyPolicies(
      { session, team, policies, task },
      digests.map((digest) => ({ type: 'digest', digest })),
    );
    const toRejection = ({ verdict, reason }: Verdict, index: number): Rejection[] => {
      const message = `Policy denied the digest for "${digests[index]?.handoff.to}"${reason ? `: ${reason}` : '.'}`;
      return verdict === 'deny' ? [{ code: 'policy', path: `delegate[${index}]`, message }] : [];
    };
    return { rejections: verdicts.flatMap(toRejection) };
  },

  async store(session, team, { plan, keys }) {
    const { runId, scope } = session.request;
    const digests =
      plan?.digests.map(({ digest }, index) => ({
        key: keys[index] as string,
        team: team.config.name,
        digest,
      })) ?? [];
    await session.useStore(({ knowledge }) => knowledge.saveDigests({ runId, scope }, digests));
    return { stored: digests.length };
  },

  execute: executeSpecialist,

  async verify(session, team, args) {
    if (!team.coordinator.verify) return { unmet: [] };
    const returned = await consult(session, team, 'verify', args, (all) => team.coordinator.verify?.(all));
    return requireShape(
      verificationSchema,
      toJson(returned, 'verify()', 'output'),
      'result of verify',
      'invalid-output',
    );
  },

  async judgeEscalation(session, team, { task, escalation }) {
    if (!escalation) return { verdict: 'deny' };
    const policies = policiesOver(session, escalation.lineage);
    const [verdict] = await applyPolicies({ session, team, policies, task }, [
      { type: 'escalation', signal: escalation.signal },
    ]);
    return verdict as Verdict;
  },

  async arbitrate(session, team, { conflict, ...rest }) {
    if (!team.coordinator.arbitrate || !conflict) return {};
    const returned = await consult(session, team, 'arbitrate', { conflict, ...rest }, (all) =>
      team.coordinator.arbitrate?.(all),
    );
    const decided = requireShape(
      decisionSchema,
      toJson(returned, 'arbitrate()', 'output'),
      'result of arbitrate',
      'invalid-output',
    );
    return decided?.decision?.trim() ? { decision: decided.decision } : {};
  },

  async synthesize(session, team, args) {
    const needsPolicy = team.policies.length > 0;
    if (!team.coordinator.synthesize) return { output: standingOutputs(args.results), needsPolicy };
    const returned = await withWriter(session, team, (write) =>
      consult(session, team, 'synthesize', args, (all) => team.coordinator.synthesize?.({ ...all, write })),
    );
    return { output: toJson(returned, 'output', 'output'), needsPolicy };
  },

  async judgeOutput(session, team, { task, output }) {
    const [verdict] = await applyPolicies({ session, team, policies: team.policies, task }, [
      { type: 'output', output },
    ]);
    return verdict as Verdict;
  },

  async close(session, _team, lessons) {
    const { runId, scope } = session.request;
    const now = session.environment.clock.now();
    const entries = lessons.flatMap((ofTeam) => extractEntries(ofTeam, runId, now));
    if (entries.length > 0)
      await session.useStore(({ knowledge }) => knowledge.saveEntries({ runId, scope }, entries));
    return null;
  },
};

/** Only the root team's answer is the run's. With a policy it is held back until that has allowed it. */
async function withWriter(
  session: CallSession,
  team: TeamDefinition,
  call: (write: Write) => unknown,
): Promise<unknown> {
  const isShown = session.request.key === '' && (team.policies.length === 0 || team.streamUnjudged);
  const { write, flush } = createWriter(session, isShown);
  const returned = await call(write);
  flush();
  return returned;
}

function policiesOver(session: CallSession, lineage: string[]) {
  return teamsAlong(session.environment.team, lineage).flatMap((team) => team.policies);
}

/** Calls a coordinator's function with its own copy of `given`. */
function consult<Given extends object>(
  session: CallSession,
  team: TeamDefinition,
  name: CallInfo['name'],
  given: Given,
  call: (args: Toolkit & Given) => unknown,
): unknown {
  return callUser(session, { team, name }, (toolkit) => call({ ...toolkit, ...clone(given) }));
}

export function standingOutputs(results: Result[]): Json {
  const standing = results.filter((result) => result.status === 'done' && !result.superseded);
  return Object.fromEntries(standing.map(({ id, output }) => [id, output as Json]));
}
