import { type ReactNode, useMemo, useState } from 'react';
import { readTicket } from '../../../src/digest/read-ticket.js';
import type { Chart } from '../../chart/read-chart.js';
import type { WorkDetails, WorkKey } from '../../viewer/protocol.js';
import { useRead } from '../hooks/use-polling.js';
import { useTeamOf } from '../hooks/use-team.js';
import { formatPath, formatUsage } from '../model/format.js';
import { layOutRegion } from '../model/lay-out-region.js';
import { covers, laneKey, type Work } from '../model/read-lanes.js';
import { isLive, type Run, statusWithin } from '../model/read-run.js';
import { Calls } from './calls.js';
import { DigestEditor } from './digest-editor.js';
import { Fields } from './digests.js';
import { Button, Panel } from './forms.js';
import { Lines, Problem, Status, Text, Value } from './parts.js';
import { PastQuestion } from './questions.js';
import { SignalTable } from './signals.js';
import { Region } from './statechart.js';
import { troublesOf, WorkTags } from './work-link.js';

interface WorkPanelProps {
  run: Run;
  workKey: WorkKey;
  startsEditing: boolean;
  onClose(): void;
}

/** One delegation, or the root coordinator's own calls. */
export function WorkPanel({ run, workKey: { path, nth }, startsEditing, onClose }: WorkPanelProps) {
  const { summary, works } = run;
  const work = works.find((other) => laneKey(other.path) === laneKey(path) && other.nth === nth);
  const team = useTeamOf(summary);
  const [editing, setEditing] = useState(startsEditing);
  const { value: details, problem } = useRead<WorkDetails>(
    'work',
    { run: summary.runId, scope: summary.scope, path, nth },
    { live: isLive(summary) && work?.to === undefined, version: summary.status },
  );

  const heading = (
    <>
      <h2>
        <Text text={formatPath(path)} />
      </h2>
      {work && <Status status={statusWithin(run, work)} />}
      {work && <WorkTags work={work} />}
    </>
  );
  const calls = (
    <Part name="Calls">
      {details && <Calls calls={details.calls} reused={work?.result?.reused} />}
      <Problem>{problem}</Problem>
    </Part>
  );
  return (
    <Panel label={formatPath(path)} heading={heading} onClose={onClose}>
      {!work && calls}
      {work && team && editing && (
        <DigestEditor run={run} work={work} team={team} onBack={() => setEditing(false)} />
      )}
      {work && !editing && (
        <>
          <Part
            name="Brief"
            tools={team && <EditButton run={run} work={work} onEdit={() => setEditing(true)} />}
          >
            <Brief run={run} work={work} />
          </Part>
          <Result work={work} />
          {calls}
          <Exchanges run={run} work={work} />
          {details && !work.result?.reused && <OwnChart states={details.states} />}
        </>
      )}
    </Panel>
  );
}

function Part({ name, tools, children }: { name: string; tools?: ReactNode; children: ReactNode }) {
  return (
    <section aria-label={name}>
      <header>
        <h3>{name}</h3>
        {tools}
      </header>
      {children}
    </section>
  );
}

function EditButton({ run, work, onEdit }: { run: Run; work: Work; onEdit(): void }) {
  if (work.path.length > 1) return <span className="quiet">To change it, fork its team’s digest</span>;
  if (work.superseded) return null;
  if (run.summary.status === 'running')
    return <span className="quiet">A run can be forked once it ends or waits</span>;
  return <Button onClick={onEdit}>Edit and fork…</Button>;
}

function Brief({ run: { briefings }, work }: { run: Run; work: Work }) {
  const briefing = briefings.find(({ tries }) => tries.some((attempt) => attempt === work.accepted));
  const text = briefing?.ticket ?? '';
  const ticket = useMemo(() => readTicket(text), [text]);
  return (
    <div className="card">
      <Fields digest={work.accepted.digest} ticket={ticket} />
    </div>
  );
}

function Result({ work }: { work: Work }) {
  const { result } = work;
  const troubles = troublesOf(work);
  return (
    <Part name="Result" tools={result && <span className="quiet">{formatUsage(result.usage)}</span>}>
      {troubles.length > 0 && (
        <div className={result?.status === 'failed' ? 'notice bad' : 'notice warn'}>
          <Lines lines={troubles} />
        </div>
      )}
      {result?.output !== undefined && <Value className="card padded" value={result.output} />}
      {!result && <p className="quiet">It has no result{work.to === undefined && ' yet'}.</p>}
    </Part>
  );
}

/** The signals that it sent or was sent, and its questions. */
function Exchanges({ run: { signals, questions, lanes, summary }, work }: { run: Run; work: Work }) {
  const own = laneKey(work.path);
  const team = laneKey(work.path.slice(0, -1));
  const isRecipient = ({ path, signal, recipients }: Run['signals'][number]) =>
    recipients.includes(work.path.at(-1) ?? '') &&
    laneKey(path.at(-1) === signal.from ? path.slice(0, -1) : path) === team;
  const heard = signals.filter(
    (routed) => (laneKey(routed.path) === own || isRecipient(routed)) && covers(work, lanes, routed.step),
  );
  const asked = questions.filter(({ path, step }) => laneKey(path) === own && covers(work, lanes, step));
  return (
    <>
      <Part name="Its signals">
        {heard.length > 0 ? (
          <SignalTable signals={heard} start={summary.createdAt} />
        ) : (
          <p className="quiet">It has sent and received none.</p>
        )}
      </Part>
      {asked.length > 0 && (
        <Part name="Its questions">
          {asked.map((question) => (
            <PastQuestion key={question.id} asked={question} />
          ))}
        </Part>
      )}
    </>
  );
}

function OwnChart({ states }: { states: string[] }) {
  const { value: chart } = useRead<Chart>('chart', { of: 'specialist' });
  const region = useMemo(() => chart && layOutRegion(chart.root, chart.edges), [chart]);
  return (
    <Part name="Its statechart" tools={<span className="quiet trail">{states.join(' → ')}</span>}>
      <div className="card statechart">{region && <Region region={region} trail={states} />}</div>
    </Part>
  );
}
