import { readTrace } from 'xstate-signalbox';
import { TICKET } from './export-team.js';

export const OTHER_SCOPE = "O'Brien & Söhne/東京";

export const PAYLOAD = {
  run: { scope: 'acme', runId: 'crashed' },
  key: 'blob',
  data: Uint8Array.from({ length: 256 }, (_, byte) => byte),
};

/** What a program can read from a store of the export team's runs, as JSON. */
export async function readStore(store) {
  const runs = [];
  for (const run of await store.journal.list()) {
    runs.push({
      run,
      trace: await readTrace(store, run.runId, { scope: run.scope }),
      laterEvents: (await store.journal.readEvents(run, 10)).map(({ seq }) => seq),
      digests: await store.knowledge.listDigests(run),
    });
  }
  const recall = (scope: string) =>
    store.knowledge.recall({ scope, team: 'export', text: TICKET, limit: 10 });
  return {
    runs,
    recalled: {
      acme: await recall('acme'),
      other: await recall(OTHER_SCOPE),
      unknown: await recall('globex'),
    },
    payload: [...(await store.payloads.get(PAYLOAD.run, PAYLOAD.key))],
  };
}
