import type { Contender, Work } from './job.ts';

/** Each is loaded only in the process that measures it. */
export const contenders = {
  xstate: async () => (await import('./contenders/xstate.ts')).bare,
  signalbox: async () => (await import('./contenders/signalbox.ts')).inMemory,
  'signalbox-recall': async () => (await import('./contenders/signalbox.ts')).withRecall,
  'signalbox-sqlite': async () => (await import('./contenders/signalbox-sqlite.ts')).onSqlite,
  'signalbox-sqlite-recall': async () => (await import('./contenders/signalbox-sqlite.ts')).withRecall,
  langgraph: async () => (await import('./contenders/langgraph.ts')).inMemory,
  'langgraph-sqlite': async () => (await import('./contenders/langgraph-sqlite.ts')).onSqlite,
  mastra: async () => (await import('./contenders/mastra.ts')).inMemory,
  'mastra-sqlite': async () => (await import('./contenders/mastra-libsql.ts')).onLibsql,
  loop: async () => (await import('./contenders/plain-loop.ts')).plainLoop,
  build: async () => (await import('./contenders/signalbox-build.ts')).inMemory(),
  'build-sqlite': async () => (await import('./contenders/signalbox-build.ts')).onSqlite(),
  release: async (release) => (await import('./contenders/signalbox-build.ts')).inMemory(release),
  'release-sqlite': async (release) => (await import('./contenders/signalbox-build.ts')).onSqlite(release),
} satisfies Record<string, (release?: string) => Promise<(work: Work, folder: string) => Contender>>;

export type Name = keyof typeof contenders;
