import { afterAll, beforeAll, onTestFinished, test } from 'vitest';
import { startViewer } from 'xstate-signalbox/inspector';
import { project, teamFile } from '../cli/project.js';
import { serveTeam } from '../cluster/serve-team.js';
import { startCluster } from '../cluster/start-cluster.js';
import { TICKET, teamOf } from '../teams.js';
import { soon } from './browser.js';
import {
  addressPrintedBy,
  button,
  figure,
  gate,
  lit,
  section,
  statusBecomes,
  texts,
  useViewer,
} from './viewer-page.js';

const { open } = useViewer();

let cluster;
beforeAll(async () => {
  cluster = await startCluster();
});
afterAll(() => cluster?.stop());

function deployingTeam(options) {
  const { opened, release } = gate();
  async function deploy({ step, spend, ask }) {
    await step('look-up', () => spend({ inputTokens: 500 }));
    await opened;
    return (await ask('go', { kind: 'approval', text: 'Drop the column?' })) ? 'Dropped' : 'Kept';
  }
  return { team: teamOf({ deploy }, { store: cluster.store, ...options }), release };
}

async function followAndApprove(page, release) {
  await soon(() => lit(page)).toEqual(['standard', 'converging', 'working']);
  await soon(() => figure(page, 'Tokens')).toBe('500');
  release();
  await statusBecomes(page, 'waiting');
  await button(page, 'Approve').click();
  await statusBecomes(page, 'completed');
  await button(section(page, 'Results'), 'deploy').click();
  await soon(() => texts(page, '.call strong')).toEqual(['look-up']);
  await soon(() => lit(page.getByRole('dialog'))).toEqual(['done']);
}

test('the command’s workbench follows another process’s run on Postgres, and answers it', async () => {
  const { team, release } = deployingTeam();
  const { runId } = await team.start(`${'The migration is long. '.repeat(20)}See PG-4711`);
  const made = project({
    'team.ts': teamFile(`{ deploy: ({ ask }) => ask('go', { kind: 'approval', text: 'Drop the column?' }) }`),
  });
  const page = await open(
    await addressPrintedBy(
      made.start(['inspect', runId, '--store', cluster.postgres.url, '--team', 'team.ts']),
    ),
  );
  await page.getByLabel('Find a run').fill('absent');
  await page.getByText('No run matches').waitFor();
  await page.getByLabel('Find a run').fill('pg-4711');
  await page.locator('aside a').waitFor();
  await followAndApprove(page, release);
});

test('the workbench follows a run on Temporal, and its answer goes to the workers', async () => {
  const { team, release } = deployingTeam({ name: 'on-temporal' });
  const { remote } = await serveTeam(team, cluster.address);
  const here = teamOf(
    { deploy: () => Promise.reject(new Error('The viewer took the run.')) },
    { name: 'on-temporal' },
  );
  const viewer = await startViewer({ store: { ...cluster.store }, team: here });
  onTestFinished(viewer.close);
  await followAndApprove(await open(viewer.urlFor(await remote.start(TICKET))), release);
});
