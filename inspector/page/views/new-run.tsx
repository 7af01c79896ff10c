import { useState } from 'react';
import type { RunKey } from '../../../src/recall/knowledge.js';
import type { Route } from '../../../src/routes/route.js';
import { toFragment, type WorkbenchTeam } from '../../viewer/protocol.js';
import { useAction } from '../hooks/use-action.js';
import { write } from '../model/api.js';
import { formatCount } from '../model/format.js';
import { readFiles } from '../model/read-files.js';
import { Button, Field, Form, linesOf, Panel } from './forms.js';
import { Choice } from './parts.js';

interface Attachment {
  id: number;
  name: string;
  files: File[];
}

interface NewRunProps {
  team: WorkbenchTeam;
  isOpen: boolean;
  onClose(): void;
  onStarted(): void;
}

export function NewRun({ team, isOpen, onClose, onStarted }: NewRunProps) {
  const [ticket, setTicket] = useState('');
  const [constraints, setConstraints] = useState('');
  const [thread, setThread] = useState('');
  const [scope, setScope] = useState(team.scope);
  const [route, setRoute] = useState<Route | 'default'>('default');
  const [attached, setAttached] = useState<Attachment[]>([]);
  const action = useAction();

  async function start() {
    const names = attached.map(({ name }) => name.trim());
    const repeated = names.find((name, place) => names.indexOf(name) < place);
    if (repeated !== undefined) throw new Error(`Two attachments have the name "${repeated}". Rename one.`);
    const values = await Promise.all(
      attached.map(async ({ name, files }) => [name.trim(), await readFiles(files)]),
    );
    const run = await write<RunKey>('start', {
      task: { ticket, constraints: linesOf(constraints), attachments: Object.fromEntries(values) },
      scope: scope.trim(),
      thread: thread.trim() || undefined,
      route: route === 'default' ? undefined : route,
    });
    location.assign(toFragment(run));
    onClose();
    onStarted();
  }

  if (!isOpen) return null;
  return (
    <Panel label="New run" heading={<h2>New run of {team.name}</h2>} onClose={onClose}>
      <Form label="New run" action={action} onSubmit={start}>
        <Field label="Ticket" rows={5} required focused value={ticket} onChange={setTicket} />
        <Attachments attached={attached} onChange={setAttached} />
        <Field
          label="Constraints"
          hint="One a line. Every specialist gets them word for word."
          rows={2}
          value={constraints}
          onChange={setConstraints}
        />
        <div className="pair">
          <Field label="Thread" hint="Name one to hold a conversation." value={thread} onChange={setThread} />
          <Field label="Scope" hint="The user or tenant." value={scope} onChange={setScope} />
        </div>
        <div className="buttons">
          <Button look="primary" disabled={action.busy}>
            Start
          </Button>
          <span className="quiet">on the route</span>
          <Choice
            label="Route"
            value={route}
            onChange={setRoute}
            options={(['default', ...team.routes] as const).map((name) => [name, name])}
          />
        </div>
      </Form>
    </Panel>
  );
}

function Attachments({ attached, onChange }: { attached: Attachment[]; onChange(next: Attachment[]): void }) {
  function add(input: HTMLInputElement) {
    const files = [...(input.files ?? [])];
    const name = files.length > 1 ? 'files' : files[0]?.name.replace(/(?<=.)\.\w+$/, '');
    if (name) onChange([...attached, { id: (attached.at(-1)?.id ?? 0) + 1, name, files }]);
    input.value = '';
  }
  return (
    <>
      {attached.map((attachment, place) => (
        <div className="attachment" key={attachment.id}>
          <Field
            label="Attachment’s name"
            hint={
              attachment.files.length > 1
                ? formatCount(attachment.files.length, 'file')
                : attachment.files[0]?.name
            }
            required
            value={attachment.name}
            onChange={(name) => onChange(attached.with(place, { ...attachment, name }))}
          />
          <Button onClick={() => onChange(attached.toSpliced(place, 1))}>Remove</Button>
        </div>
      ))}
      <label className="attach">
        <input type="file" multiple onChange={({ target }) => add(target)} />
        Attach files
      </label>
    </>
  );
}
