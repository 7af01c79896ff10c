import type { RunEvent } from '../../machines/run-event.js';
import type { CallInfo } from '../../runtime/functions.js';
import {
  describeCall,
  describeDelegation,
  describeEvent,
  describeOutcome,
  describeResult,
  describeStart,
} from './describe-span.js';
import type { OpenSpan } from './open-span.js';

/** The run or one of its delegations. */
interface Branch {
  span: OpenSpan;
  /** Its running delegations, by id. */
  delegations: Map<string, Branch>;
  /** Its latest try at a plan, which stays open until the gate's verdict. */
  plan?: OpenSpan;
}

/** The spans of one run, from its start or resumption to its end or wait. */
export class RunSpans {
  readonly #root: Branch;

  constructor(workflow: OpenSpan) {
    this.#root = { span: workflow, delegations: new Map() };
  }

  record(event: RunEvent): void {
    const { span, plan } = this.#find(event.path);
    const facts = describeEvent(event);
    const isAboutPlan = event.type.startsWith('digest.') && plan && !plan.hasEnded;
    if (facts) (isAboutPlan ? plan : span).addEvent(event.type, facts);

    switch (event.type) {
      case 'run.started':
        return span.set(describeStart(event));
      case 'digest.accepted':
        return plan?.set({ attributes: { 'signalbox.accepted': true } });
      case 'digest.rejected':
        return plan?.end({ attributes: { 'signalbox.accepted': false } });
      case 'phase.changed':
        return plan?.end();
      case 'delegation.started':
        return this.#open(event.path, [event.specialist]).span.set({
          attributes: { 'signalbox.route': event.route },
        });
      case 'delegation.finished': {
        const { result, path } = event;
        this.#open(path, [result.specialist]).span.end(describeResult(result));
        return void this.#find(path.slice(0, -1)).delegations.delete(result.id);
      }
      case 'run.waiting':
      case 'run.finished':
        return this.#root.span.end(describeOutcome(event.outcome));
    }
  }

  /** The span that a call runs in. `endsWithCall` is false when a later event ends it. */
  enter(call: CallInfo): { span: OpenSpan; endsWithCall: boolean } {
    const branch = this.#open(call.path, call.specialists);
    if (call.name === 'execute') return { span: branch.span, endsWithCall: false };
    if (call.name !== 'digest') return { span: branch.span.child(describeCall(call)), endsWithCall: true };
    branch.plan?.end();
    branch.plan = branch.span.child(describeCall(call));
    return { span: branch.plan, endsWithCall: false };
  }

  /** The span of a call's delegation, for a call that `around` does not wrap, such as a specialist's `logic`. */
  spanAt(call: CallInfo): OpenSpan {
    return this.#find(call.path).span;
  }

  abandon(at: number): void {
    this.#root.span.abandon(at);
  }

  /** Opens spans on demand, since resumed work does not start a second time. `specialists` names the end of `path`. */
  #open(path: string[], specialists: string[]): Branch {
    return path.reduce((parent, id, depth) => {
      const branch = parent.delegations.get(id) ?? {
        span: parent.span.child(describeDelegation(id, specialists.at(depth - path.length))),
        delegations: new Map(),
      };
      parent.delegations.set(id, branch);
      return branch;
    }, this.#root);
  }

  #find(path: string[]): Branch {
    return path.reduce((branch, id) => branch.delegations.get(id) ?? branch, this.#root);
  }
}
