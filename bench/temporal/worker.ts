// One worker of bench/temporal.ts, in a process of its own.
import { DefaultLogger, Runtime } from '@temporalio/worker';
import { loadTeam } from './load-team.ts';

const [folder, databaseUrl, address, taskQueue] = process.argv.slice(2) as [string, string, string, string];
Runtime.install({ logger: new DefaultLogger('ERROR'), telemetryOptions: { logging: { filter: 'ERROR' } } });
const { team, startWorker } = await loadTeam(folder, databaseUrl);
await startWorker(team, { address, taskQueue });
process.on('disconnect', () => process.exit());
process.send?.('ready');
