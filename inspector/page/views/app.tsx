import { useEffect, useState, useSyncExternalStore } from 'react';
import type { Chart } from '../../chart/read-chart.js';
import type { ShownRun } from '../../status-of-run.js';
import { fromFragment, toFragment, type WorkbenchTeam } from '../../viewer/protocol.js';
import { useKeys } from '../hooks/use-keys.js';
import { useRead } from '../hooks/use-polling.js';
import { TeamContext } from '../hooks/use-team.js';
import { Button } from './forms.js';
import { NewRun } from './new-run.js';
import { Text } from './parts.js';
import { RunPage } from './run-page.js';
import { Sidebar } from './sidebar.js';

/** The store takes no longer search. */
const MAX_SEARCH = 1000;

function onNavigation(listener: () => void): () => void {
  addEventListener('hashchange', listener);
  return () => removeEventListener('hashchange', listener);
}

export function App() {
  const [wanted, setWanted] = useState('');
  const [starting, setStarting] = useState(false);
  // The form keeps its draft while it is closed, and is empty again after a start.
  const [started, setStarted] = useState(0);
  const text = wanted.trim().slice(0, MAX_SEARCH);
  const { value: listed, problem } = useRead<ShownRun[]>('runs', { text }, { live: true });
  const { value: chart } = useRead<Chart>('chart');
  const { value: described } = useRead<WorkbenchTeam | null>('team');
  const team = described ?? undefined;
  // The open run is polled more often than the list, and may be the last thing that a stopping server sends.
  const [open, setOpen] = useState<ShownRun>();
  const runs = listed?.map((run) =>
    open && toFragment(open) === toFragment(run) && open.updatedAt > run.updatedAt ? open : run,
  );
  const chosen = fromFragment(useSyncExternalStore(onNavigation, () => location.hash));
  const newest = runs?.[0];
  const onStart = team && (() => setStarting(true));
  useKeys(onStart ? { n: onStart } : {});

  // The chosen run is saved in the address, so that the page does not switch when a newer run starts.
  useEffect(() => {
    if (!chosen && newest) location.replace(toFragment(newest));
  }, [chosen, newest]);

  return (
    <TeamContext value={team}>
      <Sidebar runs={runs ?? []} chosen={chosen} wanted={wanted} onSearch={setWanted} onStart={onStart} />
      <main key={chosen && toFragment(chosen)}>
        {chosen && <RunPage runKey={chosen} chart={chart} shownProblem={problem} onSummary={setOpen} />}
        {!chosen && runs?.length === 0 && described !== undefined && (
          <Welcome team={team} onStart={onStart} />
        )}
      </main>
      {problem && (
        <p className="notice bad toast" role="alert">
          <Text text={problem} />
        </p>
      )}
      {team && (
        <NewRun
          key={started}
          team={team}
          isOpen={starting}
          onClose={() => setStarting(false)}
          onStarted={() => setStarted(started + 1)}
        />
      )}
    </TeamContext>
  );
}

function Welcome({ team, onStart }: { team: WorkbenchTeam | undefined; onStart: (() => void) | undefined }) {
  return (
    <div className="welcome">
      <h1>No runs yet</h1>
      {team && onStart ? (
        <>
          <p>
            Give the team <strong>{team.name}</strong> a ticket, and watch it work.
          </p>
          <p>
            <Button look="primary" onClick={onStart}>
              Start the first run
            </Button>
          </p>
        </>
      ) : (
        <>
          <p>
            Copy a starter and run it, in another terminal in the same folder. The run appears here as it
            works.
          </p>
          <pre>{'npx signalbox init support\nnpx signalbox run support/team.ts "Where are my orders?"'}</pre>
          <p>
            To start runs from this page, name your team: <code>npx signalbox inspect --team TEAM_FILE</code>
          </p>
          <p>
            If your runs are kept elsewhere, give <code>run</code> and <code>inspect</code> the same{' '}
            <code>--store PATH</code>.
          </p>
        </>
      )}
    </div>
  );
}
