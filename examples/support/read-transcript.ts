import type { UIMessage } from '@ai-sdk/react';
import { listRuns, readTrace, type Store, type Trace } from 'xstate-signalbox';

/** The handler puts `runId` and `status` on each reply. `files` names what the customer attached. */
export type Message = UIMessage<
  { runId?: string; status?: string; files?: string[] },
  { question: { text: string; state: string } }
>;

/** A chat's messages as the store has them, so the page keeps nothing, and any process can show it. */
export async function readTranscript(
  { name, store }: { name: string; store: Store },
  scope: string,
  thread: string,
): Promise<Message[]> {
  const { runs } = await listRuns(store, { team: name, scope, thread });
  const turns = await Promise.all(runs.reverse().map(({ runId }) => readTrace(store, runId, { scope })));
  return turns.flatMap(messagesOf);
}

function messagesOf({ runId, status, events, outcome }: Trace): Message[] {
  const said = events.flatMap((event): Message[] => {
    if (event.type !== 'run.started' && event.type !== 'run.steered') return [];
    const [text, files] = event.type === 'run.started' ? [event.ticket, event.attachments] : [event.text, []];
    return [
      { id: `${runId}-${event.seq}`, role: 'user', metadata: { files }, parts: [{ type: 'text', text }] },
    ];
  });
  const parts: Message['parts'] = (outcome?.questions ?? []).map(({ text }) => ({
    type: 'data-question',
    data: { text, state: 'open' },
  }));
  if (typeof outcome?.output === 'string') parts.push({ type: 'text', text: outcome.output });
  return [...said, { id: runId, role: 'assistant', metadata: { runId, status }, parts }];
}
