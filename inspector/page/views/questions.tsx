import { useState } from 'react';
import type { Question } from '../../../src/machines/outcome.js';
import type { Json } from '../../../src/values/json.js';
import { shellWord } from '../../shell-word.js';
import type { ShownRun } from '../../status-of-run.js';
import { type Action, useAction } from '../hooks/use-action.js';
import { useTeamOf } from '../hooks/use-team.js';
import { write } from '../model/api.js';
import { formatCount, formatPath, formatValue } from '../model/format.js';
import { type AnswerForm, parseTyped, readAnswerForm } from '../model/read-answer-form.js';
import type { Asked, Run } from '../model/read-run.js';
import { Button, Field, Form } from './forms.js';
import { Choice, Fold, Problem, Tag, Text, Value } from './parts.js';

const FEW = 3;

export function Questions({ run: { questions, summary } }: { run: Run }) {
  const closed = questions.filter(({ state }) => state !== 'open');
  const list = closed.map((asked) => <PastQuestion key={asked.id} asked={asked} />);
  return (
    <>
      <div aria-live="polite">
        {questions.map(
          (asked) => asked.state === 'open' && <OpenQuestion key={asked.id} question={asked} run={summary} />,
        )}
      </div>
      {closed.length <= FEW ? (
        list
      ) : (
        <Fold className="asked" summary={formatCount(closed.length, 'earlier question')}>
          {list}
        </Fold>
      )}
    </>
  );
}

export function PastQuestion({ asked: { path, text, data, state, answer } }: { asked: Asked }) {
  const summary = (
    <>
      <span className="quiet">
        <Text text={formatPath(path)} /> asked
      </span>{' '}
      <Text text={text} /> <Tag tone={state === 'open' ? 'warn' : ''}>{state}</Tag>{' '}
      {answer !== undefined && <Text className="clamped answer" text={labelOf(answer)} />}
    </>
  );
  return (
    <Fold className="asked" summary={summary}>
      <Value value={{ data, answer }} />
    </Fold>
  );
}

const labelOf = (answer: Json) =>
  typeof answer === 'boolean' ? (answer ? 'Yes' : 'No') : formatValue(answer);

function OpenQuestion({ question, run }: { question: Question; run: ShownRun }) {
  const { id, path, text, data } = question;
  const canAnswer = useTeamOf(run) !== undefined;
  return (
    <article className="notice question" aria-label="Open question">
      <p className="quiet">
        <Text text={formatPath(path)} /> asks
      </p>
      <strong>
        <Text text={text} />
      </strong>
      {data !== undefined && <Value value={data} />}
      {canAnswer ? (
        <Answer question={question} run={run} />
      ) : (
        <p className="quiet">
          To answer, use{' '}
          <code>
            <Text text={`npx signalbox answer ${shellWord(run.runId)} ${id}=VALUE`} />
          </code>
          , or start the viewer with <code>--team</code>.
        </p>
      )}
    </article>
  );
}

interface AnswerProps<Type extends AnswerForm['type']> {
  form: Extract<AnswerForm, { type: Type }>;
  action: Action;
  send(answer: Json): Promise<unknown>;
}

function Answer({ question, run: { runId, scope } }: { question: Question; run: ShownRun }) {
  const action = useAction();
  const form = readAnswerForm(question);
  const send = (answer: Json) => write('answer', { runId, scope, id: question.id, answer });
  if (form.type === 'approval') return <Approval {...{ form, action, send }} />;
  if (form.type === 'free') return <FreeAnswer {...{ form, action, send }} schema={question.schema} />;
  return (
    <>
      <div className="buttons">
        {form.options.map((option) => (
          <Button
            key={JSON.stringify(option)}
            disabled={action.busy}
            onClick={() => action.run(() => send(option))}
          >
            <Text text={labelOf(option)} />
          </Button>
        ))}
      </div>
      <Problem>{action.problem}</Problem>
    </>
  );
}

/** It is no form, so that Enter in the reason's field cannot approve. */
function Approval({ form: { input, takesReason }, action, send }: AnswerProps<'approval'>) {
  const [edit, setEdit] = useState<string>();
  const [reason, setReason] = useState('');
  const approve = async () => send(edit === undefined ? true : { approved: true, input: parseTyped(edit) });
  const refuse = () => send(reason.trim() ? { approved: false, reason } : false);
  return (
    <div className="form">
      {edit !== undefined && (
        <Field label="Input" hint="As JSON." code focused rows={3} value={edit} onChange={setEdit} />
      )}
      {takesReason && <Field label="Reason, if you refuse" value={reason} onChange={setReason} />}
      <div className="buttons">
        <Button look="primary" disabled={action.busy} onClick={() => action.run(approve)}>
          {edit === undefined ? 'Approve' : 'Approve with this input'}
        </Button>
        <Button disabled={action.busy} onClick={() => action.run(refuse)}>
          Refuse
        </Button>
        {input !== undefined && edit === undefined && (
          <Button onClick={() => setEdit(JSON.stringify(input, null, 2))}>Edit the input</Button>
        )}
      </div>
      <Problem>{action.problem}</Problem>
    </div>
  );
}

function FreeAnswer({ form, action, send, schema }: AnswerProps<'free'> & { schema: Json | undefined }) {
  const [format, setFormat] = useState(form.format);
  const [text, setText] = useState('');
  const isJson = format === 'json';
  return (
    <Form label="Answer" action={action} onSubmit={async () => send(isJson ? parseTyped(text) : text)}>
      <Field label="Your answer" code={isJson} rows={2} required value={text} onChange={setText} />
      <div className="buttons">
        <Button look="primary" disabled={action.busy}>
          Answer
        </Button>
        <span className="quiet">as</span>
        <Choice
          label="Format"
          value={format}
          onChange={setFormat}
          options={[
            ['text', 'text'],
            ['json', 'JSON'],
          ]}
        />
      </div>
      {schema !== undefined && (
        <Fold className="quiet" summary="The answer’s schema">
          <Value value={schema} />
        </Fold>
      )}
    </Form>
  );
}
