import { ApplicationFailure, activityInfo } from '@temporalio/activity';
import type { RunKey } from '../../../recall/knowledge.js';
import { fitToTeam, onlyCancels } from '../../../runtime/check-team.js';
import type { RunRequest } from '../../../runtime/runner/backend.js';
import { readBackend, readJournal } from '../../../runtime/store/read-journal.js';
import type { Lease, Store } from '../../../runtime/store/store.js';
import { SignalboxError, toReason } from '../../../values/error.js';
import type { SharedTeam } from '../cluster-options.js';
import type { JournalActivities, Opened, RunInput } from '../protocol.js';
import { getJson } from '../stored-json.js';
import { commitBatch, final } from './commit-batch.js';
import { withHeartbeat } from './with-heartbeat.js';

/** The errors that may go away by themselves. */
const TRANSIENT = new Set(['store-failed', 'run-locked']);

export function journalActivities(store: SharedTeam['store'], teams: SharedTeam[]): JournalActivities {
  const { journal } = store;

  function findTeam(name: string): SharedTeam {
    const definition = teams.find(({ config }) => config.name === name);
    if (definition) return definition;
    const { taskQueue } = activityInfo();
    const message = `A worker on "${taskQueue}" has no team "${name}". It serves: ${teams.map(({ config }) => config.name).join(', ')}.`;
    throw new SignalboxError('wrong-team', message);
  }

  async function open({ run, team, opening: keys, cancelled }: RunInput): Promise<Opened> {
    const definition = findTeam(team);
    const request: RunRequest = JSON.parse((await getJson(store.payloads, run, keys)).toString());
    const opened = { request, commitsLocally: journal.idempotent === true };
    if ('start' in request) return opened;
    return { ...opened, ...(await take(definition, run, { check: !cancelled && !onlyCancels(request) })) };
  }

  /** The journal already has the first request. With real commits from here on, the workflow stays level with it. */
  async function reopen({ run, team }: RunInput): Promise<Opened> {
    const taken = await take(findTeam(team), run, { check: false });
    return { request: { resume: { answers: {} } }, commitsLocally: false, ...taken };
  }

  async function take(definition: SharedTeam, run: RunKey, options: { check: boolean }) {
    const lease = await acquire(store, run);
    try {
      return { lease, stored: await fitToTeam(definition, await readJournal(store, run), options) };
    } catch (error) {
      await journal.release(lease).catch(() => {});
      throw error;
    }
  }

  return {
    openRun: (input) => asActivity(() => open(input)),
    reopenRun: (input) => asActivity(() => reopen(input)),
    commitBatch: (commit) =>
      asActivity(async () => {
        const committed = await commitBatch(journal, commit, activityInfo().attempt);
        // A run that waits keeps its lease for now, because a command may have reached it during this commit.
        const { status = 'running' } = commit.batch;
        if (committed.isBehind || status === 'running' || status === 'waiting') return committed;
        await journal.release(committed.lease).catch(() => {});
        return {};
      }),
    release: (lease) => asActivity(() => journal.release(lease)),
    removeCommand: (run, id) => asActivity(async () => store.commands?.remove(run, id)),
  };
}

/** No other workflow of this run is open, so a lease that a workflow took will expire. A process may keep its own. */
async function acquire({ journal }: Store, run: RunKey): Promise<Lease> {
  try {
    return await journal.acquire(run);
  } catch (error) {
    if (!(error instanceof SignalboxError) || error.code !== 'run-locked' || activityInfo().attempt > 1)
      throw error;
    throw (await readBackend(journal, run)) ? error : final(error);
  }
}

async function asActivity<Value>(work: () => Promise<Value>): Promise<Value> {
  try {
    return await withHeartbeat(work);
  } catch (error) {
    const { code, message } = toReason(error, 'store-failed');
    const nonRetryable = !TRANSIENT.has(code) || (error instanceof SignalboxError && !error.retryable);
    throw ApplicationFailure.create({ message, type: code, nonRetryable });
  }
}
