import { createActor } from 'xstate';
import { conclude, concludeWaiting } from '../../src/machines/conclude.js';
import { coordinatorMachine } from '../../src/machines/coordinator.js';
import { RunState } from '../../src/runtime/host/run-state.js';

/** The events that a journal gives when it is replayed with none of the team's code. They have no `seq`. */
export function replayJournal(entries) {
  const events = [];
  let at = 0;
  const report = (path, body) => events.push({ ...body, runId: state.terms.runId, at, path });
  const ignore = () => {};
  const intents = { report, connect: () => ignore, submit: ignore, run: ignore, rest: ignore, tell: ignore };
  const state = new RunState(intents);
  const post = { host: state, key: '', path: [], lineage: [] };
  const actor = createActor(coordinatorMachine, { input: { post, route: 'fast' } }).start();

  for (const entry of entries) {
    const before = state.status;
    at = entry.at;
    state.apply(entry);
    const { context } = actor.getSnapshot();
    if (state.status === before) continue;
    if (state.status === 'ended') report([], { type: 'run.finished', outcome: conclude(context) });
    if (state.status === 'waiting')
      report([], { type: 'run.waiting', outcome: concludeWaiting(context, state.questions.open()) });
  }
  return events;
}
