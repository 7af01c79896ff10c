import { httpTeam } from 'xstate-signalbox/client';
import type { Message } from '../read-transcript.js';

const team = httpTeam({ url: '/api' });

/** Text that the run took back, as after a crash, stays in the message with a mark. */
export const textOf = ({ parts }: Message) =>
  parts
    .map((part) => (part.type === 'text' && !part.providerMetadata?.signalbox?.discarded ? part.text : ''))
    .join('');

export function Bubble({ message }: { message: Message }) {
  const { role, parts, metadata: { runId, status, files = [] } = {} } = message;
  const text = textOf(message);
  const pictures = [
    ...files,
    ...parts.flatMap((part) => (part.type === 'file' ? (part.filename ?? 'picture') : [])),
  ];
  const questions = parts.flatMap((part) =>
    part.type === 'data-question' && part.data.state === 'open' ? part.data.text : [],
  );
  const isWaiting = runId !== undefined && questions.length > 0;
  const fallback =
    { running: 'Looking into it…', cancelled: 'You withdrew this request.' }[status ?? ''] ??
    'Sorry, I could not answer that. Please try again.';
  return (
    <article className={role} aria-label={role === 'user' ? 'You' : 'Support'}>
      {text && <p>{text}</p>}
      {pictures.map((name) => (
        <small key={name}>Attached: {name}</small>
      ))}
      {isWaiting && (
        <div className="waiting">
          <strong>Waiting for a manager</strong>
          <p>{questions.join('\n')}</p>
          <small>The decision will appear here. You can keep chatting.</small>
          <button type="button" onClick={() => team.attach(runId).cancel().catch(console.error)}>
            Withdraw
          </button>
        </div>
      )}
      {role === 'assistant' && !text && !isWaiting && <small>{fallback}</small>}
    </article>
  );
}
