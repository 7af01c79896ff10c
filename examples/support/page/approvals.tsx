import { useEffect, useState } from 'react';
import { createRoot } from 'react-dom/client';
import type { ListedRun } from 'xstate-signalbox';
import { RequestCard } from './request-card.js';

const LOOK_AGAIN_MS = 1000;
const headers = { authorization: `Bearer ${location.hash.slice(1)}` };

function Approvals() {
  const [runs, setRuns] = useState<ListedRun[]>();
  const [problem, setProblem] = useState('');

  useEffect(() => {
    async function look() {
      const response = await fetch('/manager/queue', { headers });
      if ([400, 401].includes(response.status))
        return setProblem('Open the manager’s address that the server printed, with its key.');
      const waiting: ListedRun[] = await response.json();
      // A card stays after its decision, so the manager sees what came of it.
      setRuns((shown = []) => [
        ...shown,
        ...waiting.filter(({ runId }) => !shown.some((run) => run.runId === runId)).reverse(),
      ]);
      setProblem('');
    }
    const tryToLook = () => look().catch(() => setProblem('Connecting again…'));
    void tryToLook();
    const timer = setInterval(tryToLook, LOOK_AGAIN_MS);
    return () => clearInterval(timer);
  }, []);

  return (
    <div className="approvals">
      <header>
        <h1>
          Hearth &amp; Home <span>Refunds</span>
        </h1>
      </header>
      <main>
        <p role="status">{problem}</p>
        {runs?.length === 0 && (
          <section className="welcome">
            <h2>Nothing to approve</h2>
            <p>A request appears here when a customer asks for a refund.</p>
          </section>
        )}
        {runs?.map((run) => (
          <RequestCard key={run.runId} run={run} headers={headers} />
        ))}
      </main>
    </div>
  );
}

createRoot(document.getElementById('root') as HTMLElement).render(<Approvals />);
