import { CancellationScope, proxyActivities, workflowInfo } from '@temporalio/workflow';
import type { FromCall, ToCall } from '../../../runtime/core/commands.js';
import type { Call } from '../../../runtime/runner/backend.js';
import type { Reason } from '../../../values/error.js';
import {
  type CallActivities,
  type CallOrder,
  callQueueOf,
  HEARTBEAT_TIMEOUT_MS,
  type MailboxActivities,
  type Report,
  unseen,
} from '../protocol.js';
import type { ActivityGate } from './activity-gate.js';
import { tryLocally } from './local-activities.js';
import { shieldedScope } from './shielded-scope.js';

/** A run's end waits this long for an abort to arrive. One that does not is left to the next heartbeat. */
const ABORT_TIMEOUT_MS = 3000;

/** What a call needs of its workflow. */
export interface Caller {
  gate: ActivityGate;
  /** Whether to try the call as a local activity first. */
  triesLocally: boolean;
  hear(message: FromCall): void;
  /** The worker has died, or could not hand back the call's end. */
  lose(cause: unknown): void;
  /** The activity has ended. Its last messages follow at once. */
  settle(): void;
  /** Keeps the workflow open until an abort has been sent. */
  waitFor(sending: Promise<unknown>): void;
}

/**
 * The workflow's end of one call, which is one activity. Each side numbers its messages and has one mail in
 * flight at most, so they arrive in order, and once.
 */
export class RemoteCall implements Call {
  readonly #id: string;
  readonly #caller: Caller;
  readonly #scope = shieldedScope();
  readonly #unsent: ToCall[] = [];
  #mailbox: string | undefined;
  #heard = 0;
  #told = 0;
  #delivering = false;
  #abortReason: Reason | undefined;
  #over = false;

  constructor(order: CallOrder, caller: Caller) {
    this.#id = order.call;
    this.#caller = caller;
    if (caller.triesLocally) void this.#runLocally(order);
    else this.#run(order);
  }

  receive(report: Report): void {
    const isFirst = this.#mailbox === undefined;
    this.#mailbox = report.mailbox;
    for (const message of unseen(report, this.#heard)) {
      this.#heard++;
      this.#caller.hear(message);
    }
    if (isFirst) this.#sendAbort();
    void this.#deliver();
  }

  tell(message: ToCall): void {
    if (this.#over) return;
    if (message.type === 'abort') {
      this.#abortReason = message.reason;
      this.#end();
      this.#sendAbort();
    } else {
      this.#unsent.push(message);
      void this.#deliver();
    }
  }

  async #runLocally(order: CallOrder): Promise<void> {
    const last = await tryLocally((local) => local.runLocalCall(order));
    if (!last && !this.#over) return this.#run(order);
    this.#caller.settle();
    this.#end();
    if (last) this.#caller.hear(last);
  }

  #run(order: CallOrder): void {
    const caller = this.#caller;
    const { runCall } = proxyActivities<CallActivities>({
      taskQueue: callQueueOf(workflowInfo().taskQueue),
      summary: [order.request.effect.name, ...order.request.path].join(' ').slice(0, 100),
      // The core keeps the timeouts, and restarts a call with the steps and signals that it has by then.
      startToCloseTimeout: '10 years',
      retry: { maximumAttempts: 1 },
      heartbeatTimeout: HEARTBEAT_TIMEOUT_MS,
      cancellationType: 'TRY_CANCEL',
    });
    caller.gate
      .startCall(() => this.#scope.run(() => runCall(order)))
      .then(
        (last) => {
          caller.settle();
          this.#end();
          this.receive(last);
        },
        (cause) => {
          caller.settle();
          if (this.#over) return;
          this.#end();
          caller.lose(cause);
        },
      );
  }

  #end(): void {
    this.#over = true;
    this.#scope.cancel();
  }

  async #deliver(): Promise<void> {
    if (this.#delivering || this.#mailbox === undefined) return;
    this.#delivering = true;
    const { deliver } = proxyActivities<MailboxActivities>({
      taskQueue: this.#mailbox,
      startToCloseTimeout: HEARTBEAT_TIMEOUT_MS,
      cancellationType: 'ABANDON',
    });
    // What the runner has to say in this turn goes together.
    await Promise.resolve();
    while (this.#unsent.length > 0 && !this.#over) {
      const mail = { call: this.#id, from: this.#told, messages: this.#unsent.splice(0) };
      this.#told += mail.messages.length;
      // It is retried for as long as the call lives. If the worker is dead, the next call gets these in its request.
      await this.#caller.gate.start(() => this.#scope.run(() => deliver(mail))).catch(() => {});
    }
    this.#delivering = false;
  }

  /** Cancelling the activity would do, but a worker hears of that only when it next heartbeats. */
  #sendAbort(): void {
    const reason = this.#abortReason;
    if (!reason || this.#mailbox === undefined) return;
    const { abort } = proxyActivities<MailboxActivities>({
      taskQueue: this.#mailbox,
      scheduleToCloseTimeout: ABORT_TIMEOUT_MS,
    });
    const send = () => CancellationScope.nonCancellable(() => abort({ call: this.#id, reason }));
    this.#caller.waitFor(this.#caller.gate.start(send));
  }
}
