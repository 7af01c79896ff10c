import { useEffect, useMemo, useState } from 'react';
import type { Digest } from '../../../src/digest/digest.js';
import type { RunKey } from '../../../src/recall/knowledge.js';
import { type ForkPreview, toFragment, type WorkbenchTeam } from '../../viewer/protocol.js';
import { useAction } from '../hooks/use-action.js';
import { write } from '../model/api.js';
import type { Work } from '../model/read-lanes.js';
import type { Run } from '../model/read-run.js';
import { Button, Field, Form, linesOf } from './forms.js';
import { Lines, Problem, Tag, Text } from './parts.js';

/** The gate is asked when typing pauses for this long. */
const PAUSE_MS = 150;

/** An edit outlasts its panel, which one press of Escape closes. */
const drafts = new WeakMap<Digest, Digest>();

interface DigestEditorProps {
  run: Run;
  work: Work;
  team: WorkbenchTeam;
  onBack(): void;
}

/** Edits a digest of the root team, with the gate's verdict in view, and forks the run with it. */
export function DigestEditor({ run: { summary, started, works }, work, team, onBack }: DigestEditorProps) {
  const id = work.path[0] as string;
  const original = work.accepted.digest;
  const [digest, setDigest] = useState(drafts.get(original) ?? original);
  useEffect(() => void drafts.set(original, digest), [original, digest]);
  const change = (fields: Partial<Digest>) => setDigest({ ...digest, ...fields });
  const changeHandoff = (fields: Partial<Digest['handoff']>) =>
    change({ handoff: { ...digest.handoff, ...fields } });
  const { runId, scope } = summary;
  const request = useMemo(() => ({ runId, scope, digests: { [id]: digest } }), [runId, scope, id, digest]);
  const { preview, problem, isCurrent } = usePreview(request);
  const action = useAction();

  const { to, deliverable, inputs = [] } = digest.handoff;
  const peers = works.flatMap(({ path }) => (path.length === 1 && path[0] !== id ? path : []));
  const offered = new Set([...(original.handoff.inputs ?? []), ...(started?.attachments ?? []), ...peers]);
  const toggle = (name: string) =>
    changeHandoff({
      inputs: inputs.includes(name) ? inputs.filter((other) => other !== name) : [...inputs, name],
    });
  function discard() {
    drafts.delete(original);
    onBack();
  }
  const fork = async () => location.assign(toFragment(await write<RunKey>('fork', request)));

  return (
    <Form label="Edit the digest" className="editor" action={action} onSubmit={fork}>
      <Field
        label="Problem"
        rows={3}
        focused
        value={digest.problemStatement}
        onChange={(problemStatement) => change({ problemStatement })}
      />
      <ListField
        label="Criteria"
        items={digest.acceptanceCriteria}
        onChange={(acceptanceCriteria) => change({ acceptanceCriteria })}
      />
      <Field
        label="Known"
        rows={1}
        value={digest.recalledContext}
        onChange={(recalledContext) => change({ recalledContext })}
      />
      <ListField label="Decisions" items={digest.decisions} onChange={(decisions) => change({ decisions })} />
      <Field
        label="Deliverable"
        rows={1}
        value={deliverable}
        onChange={(text) => changeHandoff({ deliverable: text })}
      />
      <div className="buttons">
        <label>
          For{' '}
          <select value={to} onChange={({ target }) => changeHandoff({ to: target.value })}>
            {[...new Set([original.handoff.to, ...team.specialists])].map((name) => (
              <option key={name}>{name}</option>
            ))}
          </select>
        </label>
        {offered.size > 0 && <span className="quiet">with</span>}
        {[...offered].map((name) => (
          <label key={name}>
            <input type="checkbox" checked={inputs.includes(name)} onChange={() => toggle(name)} />{' '}
            <Text text={name} />
          </label>
        ))}
      </div>
      <footer>
        <div role="status" aria-label="Verdict" aria-busy={!isCurrent}>
          {preview && <Verdict preview={preview} />}
          <Problem>{problem}</Problem>
        </div>
        <div className="buttons">
          <Button look="primary" disabled={action.busy || (isCurrent && !!preview?.rejections.length)}>
            Fork
          </Button>
          <Button onClick={discard}>Discard the edit</Button>
          <span className="quiet">The origin stays as it is. Redone work acts for real.</span>
        </div>
      </footer>
    </Form>
  );
}

/** The list is read from the text only once the text changes, so an item that has a line break stays whole until then. */
function ListField({
  label,
  items,
  onChange,
}: {
  label: string;
  items: string[];
  onChange(items: string[]): void;
}) {
  const [text, setText] = useState(items.join('\n'));
  const change = (next: string) => {
    setText(next);
    onChange(linesOf(next));
  };
  return <Field label={label} hint="One a line." rows={1} value={text} onChange={change} />;
}

function usePreview(request: object): { preview?: ForkPreview; problem?: string; isCurrent: boolean } {
  const [reply, setReply] = useState<{ request: object; preview?: ForkPreview; problem?: string }>();
  useEffect(() => {
    let isOutdated = false;
    const timer = setTimeout(async () => {
      const next = await write<ForkPreview>('preview-fork', request).then(
        (preview) => ({ preview }),
        (error: Error) => ({ problem: error.message }),
      );
      if (!isOutdated) setReply({ request, ...next });
    }, PAUSE_MS);
    return () => {
      isOutdated = true;
      clearTimeout(timer);
    };
  }, [request]);
  return { ...reply, isCurrent: reply?.request === request };
}

function Verdict({ preview: { rejections, redone, reused } }: { preview: ForkPreview }) {
  if (rejections.length > 0)
    return (
      <div className="notice bad">
        <strong>The gate refuses it.</strong>
        <Lines lines={rejections.map(({ message }) => message)} />
      </div>
    );
  const list = (name: string, ids: string[], tone?: string) => (
    <p className="facts">
      {name}
      {ids.length === 0 && ' nothing'}
      {ids.map((id) => (
        <Tag key={id} tone={tone}>
          <Text text={id} />
        </Tag>
      ))}
    </p>
  );
  return (
    <div className="notice good">
      <strong>The gate accepts it.</strong>
      {list('Redoes', redone, 'steering')}
      {list('Keeps', reused)}
    </div>
  );
}
