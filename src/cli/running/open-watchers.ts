import type { RunEvent } from '../../machines/run-event.js';
import type { RunKey } from '../../recall/knowledge.js';
import type { Inspect } from '../../runtime/run-options.js';
import type { Store } from '../../runtime/store/store.js';
import { type FlagValues, readNumber, usageError } from '../command.js';

export const watchFlags = {
  inspect: { help: 'Watch the run in the local viewer' },
  port: { value: 'N', help: "The viewer's port (default: a free one)" },
  stately: { help: 'Watch its statecharts in the inspector that Stately hosts' },
  'stately-payloads': { help: 'As --stately, and let that page see tickets, digests and outputs' },
} as const;

/** The pages in which a run can be watched. */
export interface Watchers {
  onEvent?(event: RunEvent): void;
  inspect?: Inspect;
  addresses(run: RunKey): string[];
  close(): Promise<void>;
}

export async function openWatchers(store: Store, flags: FlagValues<typeof watchFlags>): Promise<Watchers> {
  const port = readNumber('port', flags.port);
  if (port !== undefined && !flags.inspect) throw usageError('--port needs --inspect.');
  const payloads = flags['stately-payloads'] ?? false;
  const viewer = flags.inspect
    ? await (await import('../../../inspector/start-viewer.js')).startViewer({ store, port })
    : undefined;
  const stately =
    flags.stately || payloads
      ? await (await import('../../../inspector/create-team-inspector.js')).createTeamInspector({ payloads })
      : undefined;
  return {
    onEvent: (event) => viewer?.onEvent(event),
    inspect: stately?.inspect,
    addresses: (run) => [
      ...(viewer ? [`Viewer: ${viewer.urlFor(run)}`] : []),
      ...(stately ? [`Stately inspector: ${stately.url}`] : []),
    ],
    async close() {
      await Promise.all([viewer?.close(), stately?.close()]);
    },
  };
}
