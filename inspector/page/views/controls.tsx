import { use, useState } from 'react';
import type { RunKey } from '../../../src/recall/knowledge.js';
import { shellWord } from '../../shell-word.js';
import { toFragment } from '../../viewer/protocol.js';
import { useAction } from '../hooks/use-action.js';
import { useKeys } from '../hooks/use-keys.js';
import { TeamContext, useTeamOf } from '../hooks/use-team.js';
import { addressOf, write } from '../model/api.js';
import { fallsShort } from '../model/read-lanes.js';
import { isOpen, type Run } from '../model/read-run.js';
import { Button, Field, Form } from './forms.js';
import { Problem, Text } from './parts.js';

/** What a person can do with a whole run. */
export function Controls({ run: { summary, works } }: { run: Run }) {
  const { runId, scope, stalled, status } = summary;
  const key = { runId, scope };
  const hasTeam = use(TeamContext) !== undefined;
  const canAct = useTeamOf(summary) !== undefined;
  const canCommand = canAct && isOpen(summary);
  const canRetry =
    canAct && status !== 'running' && works.some((work) => work.path.length === 1 && fallsShort(work));
  const [mode, setMode] = useState<'steer' | 'cancel'>();
  const action = useAction();
  const close = () => setMode(undefined);
  const forkFailed = async () =>
    location.assign(toFragment(await write<RunKey>('fork', { ...key, redo: 'failed' })));
  useKeys(canCommand ? { s: () => setMode('steer') } : {});

  return (
    <>
      <div className="buttons controls">
        {canCommand && stalled && (
          <Button
            look="primary"
            disabled={action.busy}
            onClick={() => action.run(() => write('resume', key))}
          >
            Resume
          </Button>
        )}
        {canCommand && <Button onClick={() => setMode('steer')}>Steer…</Button>}
        {canCommand && <Button onClick={() => setMode('cancel')}>Cancel…</Button>}
        {canRetry && (
          <Button disabled={action.busy} onClick={() => action.run(forkFailed)}>
            Redo what fell short, in a fork
          </Button>
        )}
        <a className="button" href={addressOf('export', { run: runId, scope })} download={`${runId}.json`}>
          Export
        </a>
        {hasTeam && !canAct && (
          <span className="quiet">This run is another team’s, so it can only be read.</span>
        )}
      </div>
      {canAct && mode === 'steer' && <Steer run={key} onClose={close} />}
      {canCommand && mode === 'cancel' && (
        <div className="notice bad buttons">
          <span>End this run for good? What it has done is not undone.</span>
          <Button
            look="danger"
            disabled={action.busy}
            onClick={() => action.run(() => write('cancel', key).then(close))}
          >
            Cancel the run
          </Button>
          <Button onClick={close}>Keep it</Button>
        </div>
      )}
      <Problem>{action.problem}</Problem>
      {stalled && (
        <p className="notice stalled">
          No process holds this run.{' '}
          {canAct ? (
            'Resume it, and nothing that had finished runs again.'
          ) : (
            <>
              To go on, call <code>supervise()</code> in your app, or run{' '}
              <code>
                <Text text={`npx signalbox resume ${shellWord(runId)}`} />
              </code>{' '}
              with the same <code>--store</code>.
            </>
          )}
        </p>
      )}
    </>
  );
}

/** It stays open if the run ends meanwhile, so that the text is not lost. */
function Steer({ run, onClose }: { run: RunKey; onClose(): void }) {
  const [text, setText] = useState('');
  const action = useAction();
  return (
    <Form
      label="Steer"
      className="notice steering"
      action={action}
      onSubmit={() => write('steer', { ...run, text }).then(onClose)}
    >
      <Field
        label="Correction"
        hint="Running work stops, and the coordinator plans again."
        rows={2}
        required
        focused
        value={text}
        onChange={setText}
      />
      <div className="buttons">
        <Button look="primary" disabled={action.busy}>
          Send the correction
        </Button>
        <Button onClick={onClose}>Close</Button>
      </div>
    </Form>
  );
}
