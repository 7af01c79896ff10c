import { memo, useEffect, useMemo, useRef, useState } from 'react';
import type { RunKey } from '../../../src/recall/knowledge.js';
import { type ShownRun, statusOfRun } from '../../status-of-run.js';
import { type RunUpdate, SHOWN_TURNS, toFragment } from '../../viewer/protocol.js';
import { useAction } from '../hooks/use-action.js';
import { useRead } from '../hooks/use-polling.js';
import { useTeamOf } from '../hooks/use-team.js';
import { write } from '../model/api.js';
import { formatMoment } from '../model/format.js';
import { eventsOf, isLive, type Run, readRun } from '../model/read-run.js';
import { Button, Field, Form } from './forms.js';
import { Problem, Section, Status, Text, Value } from './parts.js';

/** The thread that a run is a turn of. */
export const Conversation = memo(({ run, thread }: { run: Run; thread: string }) => {
  const { runId, scope, team } = run.summary;
  const { value: listed, problem } = useRead<ShownRun[]>('thread', { scope, team, thread }, { live: true });
  const turns = listed?.some((turn) => turn.runId === runId) ? listed : [run.summary, ...(listed ?? [])];
  const canReply = useTeamOf(run.summary) !== undefined;
  const isListed = listed !== undefined;
  const frame = useRef<HTMLOListElement>(null);

  // Earlier turns load later and push the open one down, so it is brought back whenever one of them grows.
  useEffect(() => {
    if (!isListed) return;
    const list = frame.current as HTMLOListElement;
    const open = list.querySelector('[aria-current=true]') as HTMLElement;
    const observer = new ResizeObserver(() =>
      list.scrollTo({ top: open.offsetTop + open.offsetHeight - list.clientHeight + 8 }),
    );
    for (const turn of list.children)
      if ((turn as HTMLElement).offsetTop <= open.offsetTop) observer.observe(turn);
    return () => observer.disconnect();
  }, [isListed]);

  return (
    <Section name="Conversation" tools={<Text className="quiet" text={`thread ${thread}`} />}>
      <div className="card conversation">
        {listed?.length === SHOWN_TURNS && <p className="quiet">These are the newest {SHOWN_TURNS} turns.</p>}
        <ol ref={frame}>
          {turns.map((turn) => (
            <li key={turn.runId} aria-current={turn.runId === runId}>
              {turn.runId === runId ? <Turn run={run} isOpen /> : <StoredTurn summary={turn} />}
            </li>
          ))}
        </ol>
        {canReply && <NextTurn scope={scope} thread={thread} />}
      </div>
      {!listed && <Problem>{problem}</Problem>}
    </Section>
  );
});

function StoredTurn({ summary }: { summary: ShownRun }) {
  const { runId, scope, updatedAt } = summary;
  const version = `${updatedAt} ${statusOfRun(summary)}`;
  const { value } = useRead<RunUpdate>('run', { run: runId, scope }, { version });
  const run = useMemo(() => (value ? readRun(value.summary, value.events) : undefined), [value]);
  return run ? (
    <Turn run={run} isOpen={false} />
  ) : (
    <Value className="prose said user" value={summary.title} />
  );
}

function Turn({ run, isOpen }: { run: Run; isOpen: boolean }) {
  const { summary, started, events, output, outcome, questions } = run;
  const asked = questions.find(({ state }) => state === 'open');
  const note = asked
    ? `Asks: ${asked.text}`
    : (outcome?.reason?.message ?? (isLive(summary) ? 'Working…' : ''));
  return (
    <>
      <Value className="prose said user" value={started?.ticket} />
      {started && started.attachments.length > 0 && (
        <Text className="quiet user" text={`Attached: ${started.attachments.join(', ')}`} />
      )}
      {eventsOf(events, 'run.steered').map(({ seq, text }) => (
        <Value key={seq} className="prose said user steering" value={text} />
      ))}
      {output === undefined ? (
        note && <Value className="prose said quiet" value={note} />
      ) : (
        <Value className={typeof output === 'string' ? 'prose said' : 'said'} value={output} />
      )}
      <p className="facts">
        <Status status={statusOfRun(summary)} />
        <time>{formatMoment(summary.createdAt)}</time>
        {isOpen ? <span>This turn is shown below</span> : <a href={toFragment(summary)}>Open this turn</a>}
      </p>
    </>
  );
}

/** Sending opens the new turn, which is a new page. The field there takes the focus, so that typing can go on. */
let sentRunId: string | undefined;

function NextTurn({ scope, thread }: { scope: string; thread: string }) {
  const [ticket, setTicket] = useState('');
  const [focused] = useState(
    () => sentRunId !== undefined && location.hash === toFragment({ runId: sentRunId, scope }),
  );
  const action = useAction();
  async function send() {
    const run = await write<RunKey>('start', { task: { ticket }, scope, thread });
    sentRunId = run.runId;
    location.assign(toFragment(run));
  }
  return (
    <Form label="Next turn" action={action} onSubmit={send}>
      <Field label="Next message" rows={1} required focused={focused} value={ticket} onChange={setTicket} />
      <Button look="primary" disabled={action.busy}>
        Send
      </Button>
    </Form>
  );
}
