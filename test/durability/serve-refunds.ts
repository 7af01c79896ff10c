// A program: a server of the refund team. It takes a request on each line of its input, and drains on SIGTERM.
import { writeSync } from 'node:fs';
import { createInterface } from 'node:readline';
import { supervise } from 'xstate-signalbox';
import { TICKET } from '../teams.js';
import { openStore } from './open-store.js';
import { refundTeam } from './refund-team.js';

const { location } = JSON.parse(process.argv[2]);

/** Not buffered, so a line is read even after a kill. All processes of a machine share this clock. */
const log = (line: string) => void writeSync(1, `${line} ${process.hrtime.bigint()}\n`);

const team = refundTeam(await openStore(location), { log });
const supervisor = supervise(team, { onError: (error) => log(`error ${error}`) });
process.on('SIGTERM', async () => {
  await supervisor.drain({ timeoutMs: 20_000 });
  process.exit(0);
});
log('ready');

for await (const line of createInterface(process.stdin)) {
  const { id, method, runId, args } = JSON.parse(line);
  const handling =
    method === 'start'
      ? team.start({ ticket: TICKET, constraints: args }, { runId })
      : team.attach(runId)[method](...args);
  handling.then(
    () => log(`reply ${id} ok`),
    (error) => log(`reply ${id} ${error.code}`),
  );
}
