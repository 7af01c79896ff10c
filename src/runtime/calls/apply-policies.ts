import type { Verdict } from '../../machines/effects.js';
import type { Task } from '../../machines/task.js';
import { clip } from '../../values/clip.js';
import { toReason } from '../../values/error.js';
import { clone } from '../../values/json.js';
import type { Policy, PolicySubject, PolicyVerdict } from '../functions.js';
import type { TeamDefinition } from '../team-definition.js';
import type { CallSession } from './session.js';
import { callUser, createToolkit } from './toolkit.js';

/** Strongest first. */
const VERDICTS = ['deny', 'ask', 'override', 'allow'] as const;
const MAX_REASON = 2000;

interface PolicyCall {
  session: CallSession;
  team: TeamDefinition;
  policies: Policy[];
  task: Task;
}

/** One verdict for each subject. One denial refuses them all, so it ends all asking. */
export async function applyPolicies(call: PolicyCall, subjects: PolicySubject[]): Promise<Verdict[]> {
  const verdicts = await Promise.all(subjects.map((subject, index) => judge(call, subject, index)));
  const decided = verdicts.map(
    ({ verdict, reason }): Verdict => ({
      verdict: verdict === 'ask' ? 'allow' : verdict,
      ...(reason && { reason }),
    }),
  );
  const isDenied = () => decided.some(({ verdict }) => verdict === 'deny');
  if (isDenied()) return decided;

  return new Promise((resolve, reject) => {
    const asked = verdicts.map(async ({ verdict, reason }, index) => {
      if (verdict === 'ask')
        decided[index] = await askPerson(call, subjects[index] as PolicySubject, reason, index);
      if (isDenied()) resolve(decided);
    });
    Promise.all(asked).then(() => resolve(decided), reject);
  });
}

async function judge(
  { session, team, policies, task }: PolicyCall,
  subject: PolicySubject,
  index: number,
): Promise<PolicyVerdict> {
  const scope = session.request.scope || undefined;
  const consult = async (policy: Policy, position: number): Promise<PolicyVerdict> => {
    try {
      const user = { team, name: 'policy', space: `${index}.${position}` } as const;
      const returned = await callUser(session, user, (toolkit) =>
        policy({ ...toolkit, ...clone({ scope, task, ...subject }) }),
      );
      const { verdict, reason } = (returned ?? {}) as PolicyVerdict;
      if (!VERDICTS.includes(verdict))
        return {
          verdict: 'deny',
          reason: `A policy must return { verdict }, one of ${VERDICTS.join(', ')}.`,
        };
      return { verdict, reason: typeof reason === 'string' ? clip(reason, MAX_REASON) : undefined };
    } catch (error) {
      return { verdict: 'deny', reason: `A policy threw: ${toReason(error, 'policy').message}` };
    }
  };
  const given = await Promise.all(policies.map(consult));
  const verdict = VERDICTS.find((strongest) => given.some((one) => one.verdict === strongest)) ?? 'allow';
  const reasons = given.flatMap((one) => (one.verdict === verdict && one.reason ? [one.reason] : []));
  return { verdict, reason: reasons.join('; ') };
}

async function askPerson(
  { session, team }: PolicyCall,
  subject: PolicySubject,
  reason: string | undefined,
  index: number,
): Promise<Verdict> {
  const text = reason || `May the run go on with this ${subject.type}?`;
  const answer = await createToolkit(session, { team, name: 'policy', space: String(index) }).ask(
    'approval',
    { kind: 'approval', text, data: subject },
  );
  return answer === true
    ? { verdict: 'override' }
    : { verdict: 'deny', reason: `A person did not approve: ${text}` };
}
