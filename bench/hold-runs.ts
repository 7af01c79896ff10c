// The second process of bench/handles.ts. It starts the runs that it is given, and holds them.
import { openStore } from '../test/durability/open-store.js';
import { heldTeam } from './held-team.js';

const [location = '', ticket = '', ...runIds] = process.argv.slice(2);
const team = heldTeam(await openStore(location));
process.on('disconnect', () => process.exit());
for (const runId of runIds) {
  const run = await team.start(ticket, { runId });
  for await (const { type } of run.events()) if (type === 'question.asked') break;
}
process.send?.('ready');
