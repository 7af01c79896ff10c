import { useCallback, useEffect, useMemo, useState } from 'react';
import type { RunKey } from '../../../src/recall/knowledge.js';
import type { Chart } from '../../chart/read-chart.js';
import type { ShownRun } from '../../status-of-run.js';
import type { RunUpdate, WorkKey } from '../../viewer/protocol.js';
import { useKeys } from '../hooks/use-keys.js';
import { useRun } from '../hooks/use-run.js';
import { revealOverrides } from '../model/direction.js';
import { readRun } from '../model/read-run.js';
import { Comparison } from './comparison.js';
import { Conversation } from './conversation.js';
import { Digests } from './digests.js';
import { Overview } from './overview.js';
import { Text, Value } from './parts.js';
import { Results } from './results.js';
import { Signals } from './signals.js';
import { Statechart } from './statechart.js';
import { Stepper } from './stepper.js';
import { Timeline } from './timeline.js';
import { OpenWork } from './work-link.js';
import { WorkPanel } from './work-panel.js';

const SECTIONS = ['Timeline', 'Statechart', 'Digests', 'Signals', 'Results'];

/** The focus goes along, so that Tab continues from there. */
function goTo(name: string): void {
  const section = document.getElementById(name);
  section?.scrollIntoView();
  section?.focus({ preventScroll: true });
}

interface RunPageProps {
  runKey: RunKey;
  chart: Chart | undefined;
  /** The error that the page already shows, so that it is not shown twice. */
  shownProblem: string | undefined;
  onSummary(summary: ShownRun | undefined): void;
}

export function RunPage({ runKey, chart, shownProblem, onSummary }: RunPageProps) {
  const { value, problem } = useRun(runKey);
  const summary = value?.update?.summary;
  useEffect(() => onSummary(summary), [summary, onSummary]);
  const [dismissed, dismiss] = useState<number>();
  const notice = problem ?? (value?.update && dismissed === value.generation ? undefined : value?.notice);
  return (
    <>
      {notice && !shownProblem && (
        <p className={value?.update ? 'notice warn toast' : 'notice warn'} role="alert">
          <Text text={notice} />
          {value?.update && !problem && (
            <button type="button" onClick={() => dismiss(value.generation)}>
              OK
            </button>
          )}
        </p>
      )}
      {value?.update && <RunDetails key={value.generation} {...value.update} chart={chart} />}
    </>
  );
}

function RunDetails({ summary, events, progress, chart }: RunUpdate & { chart: Chart | undefined }) {
  const run = useMemo(() => readRun(summary, events), [summary, events]);
  // At the last step nothing is pinned, so the page follows a live run.
  const [pinned, pin] = useState<number>();
  const last = Math.max(0, events.length - 1);
  const step = pinned ?? last;
  const onStep = (next: number) => pin(next >= last ? undefined : Math.max(0, next));
  const [opened, setOpened] = useState<{ work: WorkKey; editing: boolean }>();
  const openWork = useCallback((work: WorkKey, editing = false) => setOpened({ work, editing }), []);
  const forkOf = run.started?.forkOf;

  useKeys(Object.fromEntries(SECTIONS.map((section, index) => [index + 1, () => goTo(section)])));
  useEffect(() => {
    document.title = `${revealOverrides(summary.title)} · Signalbox`;
  }, [summary.title]);

  return (
    <OpenWork value={openWork}>
      <Overview run={run} />
      {forkOf !== undefined && <Comparison fork={run} originId={forkOf} />}
      {summary.thread !== undefined && <Conversation run={run} thread={summary.thread} />}
      {forkOf === undefined && summary.thread === undefined && run.output !== undefined && (
        <div className="card output">
          <h3>Output</h3>
          <Value className={typeof run.output === 'string' ? 'prose' : undefined} value={run.output} />
        </div>
      )}
      <nav className="sections" aria-label="Sections">
        {SECTIONS.map((section) => (
          <button type="button" className="plain" key={section} onClick={() => goTo(section)}>
            {section}
          </button>
        ))}
      </nav>
      <div className="replay">
        <Stepper events={events} step={step} onStep={onStep} />
        <Timeline run={run} progress={progress} step={step} onStep={onStep} />
        {chart && <Statechart run={run} chart={chart} step={step} />}
      </div>
      <Digests run={run} />
      <Signals run={run} />
      <Results run={run} />
      {opened && (
        <WorkPanel
          run={run}
          workKey={opened.work}
          startsEditing={opened.editing}
          onClose={() => setOpened(undefined)}
        />
      )}
    </OpenWork>
  );
}
