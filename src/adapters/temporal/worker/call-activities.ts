import { Context } from '@temporalio/activity';
import { WorkflowNotFoundError } from '@temporalio/client';
import type { CallEnvironment } from '../../../runtime/calls/session.js';
import { startCall } from '../../../runtime/calls/start-call.js';
import {
  type CallRequest,
  endsCall,
  type FromCall,
  NOT_NEEDED,
  usesStore,
} from '../../../runtime/core/commands.js';
import type { Call } from '../../../runtime/runner/backend.js';
import type { Journal } from '../../../runtime/store/store.js';
import type { TeamDefinition } from '../../../runtime/team-definition.js';
import { teamsAlong } from '../../../runtime/team-definition.js';
import type { Reason } from '../../../values/error.js';
import {
  type CallActivities,
  type LocalCallActivities,
  type MailboxActivities,
  REPORT_SIGNAL,
  type Report,
  unseen,
} from '../protocol.js';
import { Reporter } from './reporter.js';
import { SharedLeases } from './shared-leases.js';
import { withHeartbeat } from './with-heartbeat.js';

const SHUTDOWN: Reason = {
  code: 'aborted',
  message: 'The worker is shutting down. This function runs again on another.',
};

interface Running {
  call: Call;
  /** How many messages it has had from its workflow. */
  told: number;
  stop(reason: Reason): void;
}

/** The activities that perform a call, and those on the worker's own queue, `mailbox`, that reach it meanwhile. */
export function callActivities(
  environments: Map<string, CallEnvironment>,
  journal: Journal,
  mailbox: string,
  drain: { timeoutMs: number },
): CallActivities & LocalCallActivities & MailboxActivities {
  const running = new Map<string, Running>();
  const leases = new SharedLeases(journal);

  return {
    runCall: ({ call: id, team, request, lease }) =>
      leases.during(lease, async (guard) => {
        const activity = Context.current();
        const environment = environments.get(team);
        if (!environment) throw new Error(`A worker on "${activity.info.taskQueue}" has no team "${team}".`);

        const reporter = new Reporter(async (mail) => {
          if (!(await signalWorkflow(activity, { call: id, mailbox, ...mail }))) stop(NOT_NEEDED);
        });
        const call = startCall(request, (message) => reporter.say(message), { ...environment, lease: guard });
        const stop = (reason: Reason) => {
          call.tell({ type: 'abort', reason });
          reporter.abandon();
        };
        activity.cancelled.catch(() => {
          const isShutdown = activity.cancellationDetails?.workerShutdown;
          if (!isShutdown || drain.timeoutMs === 0) return stop(isShutdown ? SHUTDOWN : NOT_NEEDED);
          call.tell({ type: 'stop', reason: SHUTDOWN, graceMs: drain.timeoutMs, waitFor: 'steps' });
          // A report that cannot be sent must not keep the worker from stopping.
          setTimeout(() => stop(SHUTDOWN), drain.timeoutMs).unref();
        });
        running.set(id, { call, told: 0, stop });
        const rest = await withHeartbeat(() => reporter.rest);
        running.delete(id);
        return { call: id, mailbox, ...rest };
      }),

    async runLocalCall({ team, request, lease }) {
      const environment = environments.get(team);
      if (!environment || !isBuiltIn(environment.team, request)) return undefined;
      return leases.during(lease, (guard) => awaitEnd(request, { ...environment, lease: guard }));
    },

    async deliver(mail) {
      const target = running.get(mail.call);
      if (!target) return;
      for (const message of unseen(mail, target.told)) {
        target.told++;
        target.call.tell(message);
      }
    },

    async abort({ call, reason }) {
      running.get(call)?.stop(reason);
    },
  };
}

/** Whether a call uses none of the team's own functions. Such a call says nothing before its end. */
function isBuiltIn(team: TeamDefinition, { effect, lineage }: CallRequest): boolean {
  if (effect.name === 'synthesize') return !teamsAlong(team, lineage).at(-1)?.coordinator.synthesize;
  return usesStore(effect);
}

/** Performs a call, and resolves with its last message. It is aborted if the activity is cancelled or times out. */
function awaitEnd(request: CallRequest, environment: CallEnvironment): Promise<FromCall> {
  return new Promise((resolve, reject) => {
    const call = startCall(request, (message) => endsCall(message) && resolve(message), environment);
    Context.current().cancelled.catch((error) => {
      call.tell({ type: 'abort', reason: NOT_NEEDED });
      reject(error);
    });
  });
}

/** False if the activity's workflow has ended. */
async function signalWorkflow({ client, info }: Context, report: Report): Promise<boolean> {
  const { workflowId = '', runId } = info.workflowExecution ?? {};
  try {
    await client.workflow.getHandle(workflowId, runId).signal(REPORT_SIGNAL, report);
    return true;
  } catch (error) {
    if (error instanceof WorkflowNotFoundError) return false;
    throw error;
  }
}
