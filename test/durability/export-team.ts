import { createTeam, specialist } from 'xstate-signalbox';
import { brief } from '../teams.js';

// The stores in fixtures/format-1/packed hold runs of this team. Changing its plan, ids or step keys breaks them.

export const TICKET = 'Can the nightly ledger export survive migration 0042?';

/** About 300 kB, with characters that a database or an encoding can lose. */
export const LARGE_OUTPUT = `${'Zürich 請求書 🧾 "it\'s" \\ \u0000\n'.repeat(8000)}end`;

/** Its `context` is `{ log }`, which hears the name of each step, and of `digest` and `scan`, when it runs. */
export function exportTeam(store) {
  const logged = ({ step, spend, context }, name: string, value: unknown) =>
    step(name, () => {
      context.log(name);
      spend({ inputTokens: 10, outputTokens: 1 });
      return value;
    });

  const scan = specialist({
    description: 'Lists the rows that the export reads',
    execute(args) {
      args.context.log('scan');
      return logged(args, 'scan/read', LARGE_OUTPUT);
    },
  });
  const ship = specialist({
    description: 'Ships the rewritten export',
    async execute(args) {
      const built = await logged(args, 'ship/build', args.inputs.scan);
      const answer = args.inputs.ask
        ? await args.ask('go', { text: 'Ship it?', data: { rows: 8000 } })
        : null;
      return { built: built.length, answer, sent: await logged(args, 'ship/send', true) };
    },
  });

  return createTeam({
    name: 'export',
    store,
    specialists: { scan, ship },
    coordinator: {
      digest({ context }) {
        context.log('digest');
        return { delegate: [brief('scan'), brief('ship', { inputs: ['scan', 'ask'] })] };
      },
    },
  });
}
