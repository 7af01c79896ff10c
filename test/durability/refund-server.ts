import { bundleProgram } from './spawn-program.js';

/** Returns what starts a process that serves the refund team on the store at a location. */
export function bundleRefundServer() {
  const serveRefunds = bundleProgram('serve-refunds.ts');

  return async function startServer(location: string) {
    const program = serveRefunds({ location });
    /** The words of each line that starts with `verb`, without it. */
    const printed = (verb: string) =>
      program.lines.filter((line) => line.startsWith(`${verb} `)).map((line) => line.split(' ').slice(1));
    let requests = 0;
    await program.until((lines) => lines.length > 0);
    return {
      ...program,
      printed,
      /** Resolves with `ok`, the code of an error, or `cut-off` if the process ended before it replied. */
      async request(method: string, runId: string, ...args: unknown[]) {
        const id = ++requests;
        const reply = program.nextLine((line) => line.startsWith(`reply ${id} `));
        program.send(JSON.stringify({ id, method, runId, args }));
        return (await reply)?.split(' ')[2] ?? 'cut-off';
      },
    };
  };
}
