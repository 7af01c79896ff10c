import { useEffect, useMemo, useState } from 'react';
import type { RunKey } from '../../../src/recall/knowledge.js';
import type { Chart } from '../../chart/read-chart.js';
import type { RunUpdate } from '../../viewer/protocol.js';
import { useKeys } from '../hooks/use-keys.js';
import { useRun } from '../hooks/use-polling.js';
import { readRun } from '../model/read-run.js';
import { Digests } from './digests.js';
import { Overview } from './overview.js';
import { Results } from './results.js';
import { Signals } from './signals.js';
import { Statechart } from './statechart.js';
import { Stepper } from './stepper.js';
import { Timeline } from './timeline.js';

const SECTIONS = ['Timeline', 'Statechart', 'Digests', 'Signals', 'Results'];
const goTo = (section: string) => document.getElementById(section)?.scrollIntoView();

interface RunPageProps {
  runKey: RunKey;
  chart: Chart | undefined;
  /** The error that the page already shows, so that it is not shown twice. */
  shownProblem: string | undefined;
}

export function RunPage({ runKey, chart, shownProblem }: RunPageProps) {
  const { value, problem } = useRun(runKey);
  return (
    <>
      {problem && problem !== shownProblem && (
        <p className="notice" role="alert">
          {problem}
        </p>
      )}
      {value && <RunDetails {...value} chart={chart} />}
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

  useKeys(Object.fromEntries(SECTIONS.map((section, index) => [index + 1, () => goTo(section)])));
  useEffect(() => {
    document.title = `${summary.title} · Signalbox`;
  }, [summary.title]);

  return (
    <>
      <Overview run={run} />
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
    </>
  );
}
