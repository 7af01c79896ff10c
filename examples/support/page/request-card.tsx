import { useActorRef, useSelector } from '@xstate/react';
import { useEffect, useRef, useState } from 'react';
import type { FileValue, ListedRun, Question } from 'xstate-signalbox';
import { httpTeam, selectRun } from 'xstate-signalbox/client';
import type { Order } from '../shop.js';

/** The `data` of a refund's question. A model's tool call has `input` too, and no pictures. */
type Refund = { input: { orderId: number }; pictures?: FileValue[] };

/** One run on the server, as an actor. The card reads it with `selectRun`, and answers it with an event. */
export function RequestCard({ run, headers }: { run: ListedRun; headers: Record<string, string> }) {
  const [team] = useState(() =>
    httpTeam<string>({ url: '/manager/api', headers: { ...headers, 'x-customer': run.scope } }),
  );
  const [problem, setProblem] = useState('');
  const [orders, setOrders] = useState<Order[]>([]);
  const actor = useActorRef(team.logic, { input: { resume: run.runId } });
  const { questions } = useSelector(actor, selectRun);
  const outcome = useSelector(actor, ({ output }) => output);
  const card = useRef<HTMLElement>(null);

  useEffect(() => actor.on('input.refused', ({ error }) => setProblem(error.message)).unsubscribe, [actor]);
  useEffect(() => {
    fetch(`/manager/orders/${encodeURIComponent(run.scope)}`, { headers })
      .then((response) => response.json())
      .then(setOrders, () => setProblem('The order could not be loaded. Reload the page.'));
  }, [run.scope, headers]);

  function decide(id: string, answer: boolean) {
    setProblem('');
    actor.send({ type: 'question.answer', id, answer });
    // The buttons are about to go, and the keyboard must not lose its place with them.
    card.current?.focus();
  }

  return (
    <article ref={card} tabIndex={-1} aria-label={`Request from ${run.scope}`}>
      <small>
        {run.scope} ·{' '}
        {new Date(run.createdAt).toLocaleString([], { dateStyle: 'medium', timeStyle: 'short' })}
      </small>
      <blockquote>{run.title}</blockquote>
      {questions.map((question) => (
        <section key={question.id}>
          <Facts question={question} orders={orders} />
          <div className="actions">
            <button type="button" className="primary" onClick={() => decide(question.id, true)}>
              Approve
            </button>
            <button type="button" onClick={() => decide(question.id, false)}>
              Decline
            </button>
          </div>
        </section>
      ))}
      <p role="status">
        {outcome
          ? (outcome.output ?? `The request ended as ${outcome.status}.`)
          : problem || (questions.length === 0 && 'In progress…')}
      </p>
    </article>
  );
}

function Facts({ question, orders }: { question: Question; orders: Order[] }) {
  const { input, pictures = [] } = question.data as Refund;
  const order = orders.find(({ id }) => id === input.orderId);
  return (
    <>
      <h2>Refund order {input.orderId}?</h2>
      {order && (
        <dl>
          <dt>Item</dt>
          <dd>{order.item}</dd>
          <dt>Amount</dt>
          <dd>${(order.cents / 100).toFixed(2)}</dd>
          <dt>Status</dt>
          <dd>
            {order.status} {order.days} days ago
          </dd>
          <dt>Charged</dt>
          <dd>{order.charges > 1 ? 'twice' : 'once'}</dd>
        </dl>
      )}
      {pictures.map(({ filename, mediaType, data }) => (
        <img key={filename} src={`data:${mediaType};base64,${data}`} alt={`From the customer: ${filename}`} />
      ))}
    </>
  );
}
