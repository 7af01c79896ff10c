import { useEffect, useSyncExternalStore } from 'react';
import { fromFragment, toFragment } from '../../viewer/protocol.js';
import { useChart, useRuns } from '../hooks/use-polling.js';
import { RunPage } from './run-page.js';
import { Sidebar } from './sidebar.js';

function onNavigation(listener: () => void): () => void {
  addEventListener('hashchange', listener);
  return () => removeEventListener('hashchange', listener);
}

export function App() {
  const { value: runs, problem } = useRuns();
  const { value: chart } = useChart();
  const chosen = fromFragment(useSyncExternalStore(onNavigation, () => location.hash));
  const newest = runs?.[0];

  // The chosen run is saved in the address, so that the page does not switch when a newer run starts.
  useEffect(() => {
    if (!chosen && newest) location.replace(toFragment(newest));
  }, [chosen, newest]);

  return (
    <>
      <Sidebar runs={runs ?? []} chosen={chosen} />
      <main key={chosen && toFragment(chosen)}>
        {problem && (
          <p className="notice" role="alert">
            {problem}
          </p>
        )}
        {chosen && <RunPage runKey={chosen} chart={chart} shownProblem={problem} />}
        {!chosen && runs?.length === 0 && <Welcome />}
      </main>
    </>
  );
}

function Welcome() {
  return (
    <div className="welcome">
      <h1>No runs yet</h1>
      <p>Start one in another terminal. It appears here as it works.</p>
      <pre>signalbox run team.ts "Can release 4.2 ship today?"</pre>
      <p>
        No team yet? <code>signalbox init</code> copies a starter into your project.
      </p>
      <p>
        Runs kept elsewhere? Name their store: <code>signalbox inspect --store PATH</code>
      </p>
    </div>
  );
}
