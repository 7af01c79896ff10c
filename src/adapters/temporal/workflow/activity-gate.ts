import { CancellationScope, sleep, workflowInfo } from '@temporalio/workflow';

/** A workflow task may send 4 MB of commands, and each activity may have 8 kB inline. */
const MAX_STARTS_PER_TASK = 250;
/** Temporal allows 2,000 pending activities, and each call may have a message on its way beside it. */
const MAX_CALLS = 900;

/** Holds activities back so that a very wide plan stays within Temporal's limits for one workflow. */
export class ActivityGate {
  readonly #waitingCalls: (() => void)[] = [];
  #calls = 0;
  #task = { historyLength: 0, starts: 0 };
  #pause: Promise<void> | undefined;

  /** Starts an activity in this workflow task if it has room, and otherwise in a later one. */
  async start<Value>(activity: () => Promise<Value>): Promise<Value> {
    while (!this.#takePlace()) {
      this.#pause ??= CancellationScope.nonCancellable(() => sleep(1)).then(() => {
        this.#pause = undefined;
      });
      await this.#pause;
    }
    return activity();
  }

  async startCall<Value>(activity: () => Promise<Value>): Promise<Value> {
    if (++this.#calls > MAX_CALLS) await new Promise<void>((resolve) => this.#waitingCalls.push(resolve));
    try {
      return await this.start(activity);
    } finally {
      this.#calls--;
      this.#waitingCalls.shift()?.();
    }
  }

  #takePlace(): boolean {
    const { historyLength } = workflowInfo();
    if (historyLength !== this.#task.historyLength) this.#task = { historyLength, starts: 0 };
    return ++this.#task.starts <= MAX_STARTS_PER_TASK;
  }
}
