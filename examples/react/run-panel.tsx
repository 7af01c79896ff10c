import { useSelector } from '@xstate/react';
import type { ActorRefFrom } from 'xstate';
import { selectRun } from 'xstate-signalbox';
import { QuestionForm } from './question-form.js';
import { takeFocus } from './take-focus.js';
import type { team } from './team.js';

/** A run as it happens. All that it shows comes from `selectRun`, and all that it does is an event. */
export function RunPanel({ run }: { run: ActorRefFrom<typeof team.logic> }) {
  const { phase, route, delegations, signals, questions } = useSelector(run, selectRun);
  const isAsking = (id: string) => questions.some(({ path }) => path[0] === id);
  return (
    <section aria-label="Check in progress">
      <header>
        <h2 aria-live="polite" ref={questions.length > 0 ? undefined : takeFocus} tabIndex={-1}>
          {questions.length > 0 ? 'A question for you' : 'Checking'}
        </h2>
        <small>
          {phase}, on the {route} route
        </small>
        <button type="button" onClick={() => run.send({ type: 'run.cancel' })}>
          Cancel
        </button>
      </header>
      {delegations.map(({ id, status, progress }) => (
        <p key={id} className={`delegation ${status}`}>
          <strong>{id}</strong>{' '}
          {isAsking(id) ? 'waits for your answer' : (status === 'running' && progress) || status}{' '}
          <small>{signals.findLast(({ from }) => from === id)?.summary}</small>
        </p>
      ))}
      {questions.map(({ id, text }) => (
        <QuestionForm
          key={id}
          text={text}
          onAnswer={(answer) => run.send({ type: 'question.answer', id, answer })}
        />
      ))}
    </section>
  );
}
