import { useActor } from '@xstate/react';
import type { Outcome } from 'xstate-signalbox';
import { editorMachine } from './editor-machine.js';
import { RunPanel } from './run-panel.js';
import { takeFocus } from './take-focus.js';

const SAMPLE = `Version 4.2 is out today.

Invoices now export in the background, which means that you can close the tab while a large export runs, come back whenever it suits you, and find the file waiting in the downloads list for up to thirty days.

The upgrade guide is at [link].

Questions go to billing@example.com.`;

export function App() {
  const [editor, send] = useActor(editorMachine, { input: { draft: SAMPLE } });
  const { draft, outcome, error } = editor.context;
  const run = editor.children.team;
  return (
    <main>
      <h1>Before you post</h1>
      <textarea
        aria-label="Draft"
        rows={10}
        value={draft}
        readOnly={editor.matches('checking')}
        onChange={({ target }) => send({ type: 'edit', draft: target.value })}
      />
      <button type="button" disabled={!editor.can({ type: 'check' })} onClick={() => send({ type: 'check' })}>
        Check the draft
      </button>
      {run && <RunPanel run={run} />}
      {/* A screen reader announces changes only in a live region that was already on the page. */}
      <div role="status">{outcome && <Verdict outcome={outcome} />}</div>
      {error && (
        <p role="alert" ref={takeFocus} tabIndex={-1}>
          {error}
        </p>
      )}
    </main>
  );
}

function Verdict({ outcome: { status, output = [], reason } }: { outcome: Outcome<string[]> }) {
  const verdict = output.length === 0 ? 'Ready to post' : 'Not ready yet';
  return (
    <section aria-label="Verdict" ref={takeFocus} tabIndex={-1}>
      <h2>{status === 'completed' ? verdict : `The check ended ${status}`}</h2>
      {reason && <p>{reason.message}</p>}
      {[...new Set(output)].map((note) => (
        <p key={note}>{note}</p>
      ))}
    </section>
  );
}
