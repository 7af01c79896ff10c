import type { Name } from '../contenders.ts';
import { forEach, type Row } from '../format-table.ts';
import type { Durability } from '../job.ts';
import { measureCpu } from '../measure-cpu.ts';

const OTHERS = ['xstate', 'langgraph', 'mastra', 'loop'] as const;
const DURABLE_OTHERS = ['langgraph', 'mastra'] as const;
const ON_SQLITE: Name[] = [
  'signalbox-sqlite',
  'signalbox-sqlite-recall',
  'langgraph-sqlite',
  'mastra-sqlite',
];
const SYNCHRONOUS = ['OFF', 'NORMAL', 'FULL', 'EXTRA'];

const describe = ({ journalMode, synchronous }: Durability) =>
  `${journalMode.toUpperCase()}, ${SYNCHRONOUS[synchronous]}`;

const atMost = (limit: number, value: number, unit = '') => ({
  text: `≤ ${limit}${unit}`,
  met: value <= limit,
});

/** `sizes` must include 8, at which the targets are set. */
export async function cpuRows(sizes: number[]): Promise<Row[]> {
  const cpu = await measureCpu({
    names: [...OTHERS, 'signalbox', 'signalbox-recall', ...ON_SQLITE],
    sizes,
    rounds: 11,
  });
  const ratio = (name: Name, to: Name, size = 8) => cpu.ms(name, size) / cpu.ms(to, size);
  const cost = (name: Name, size = 8) =>
    `${cpu.ms(name, size).toFixed(2)} ms, ${ratio(name, 'xstate', size).toFixed(1)}×`;
  const growth = (name: Name) => cpu.ms(name, 32) / cpu.ms(name, 8);

  const inMemory = (size: number): Row => ({
    measure: `CPU a run in memory, ${size} specialists`,
    signalbox: cost('signalbox', size),
    target: size === 8 ? atMost(4.5, ratio('signalbox', 'xstate'), '×') : undefined,
    others: forEach(OTHERS, (name) => cost(name, size)),
  });
  const growthRow = (): Row => ({
    measure: 'CPU from 8 to 32 specialists',
    signalbox: `${growth('signalbox').toFixed(1)}×`,
    target: atMost(4.6, growth('signalbox'), '×'),
    others: forEach(OTHERS, (name) => `${growth(name).toFixed(1)}×`),
  });
  const shareOfLangGraph = (where: string, share: number): Row => ({
    measure: `Share of LangGraph's CPU ${where}, 8`,
    signalbox: share.toFixed(2),
    target: atMost(0.5, share),
  });
  const withRecall = ratio('signalbox-recall', 'signalbox');
  const withRecallOnSqlite = ratio('signalbox-sqlite-recall', 'signalbox-sqlite');
  const shareOfMastra = ratio('signalbox-sqlite', 'mastra-sqlite');
  const pragmas = (name: Name) => cpu.durability(name) as Durability;
  const ours = pragmas('signalbox-sqlite');

  return [
    ...sizes.map(inMemory),
    shareOfLangGraph('in memory', ratio('signalbox', 'langgraph')),
    ...(sizes.includes(32) ? [growthRow()] : []),
    {
      measure: 'CPU with recall over CPU without, in memory, 8',
      signalbox: withRecall.toFixed(2),
      target: atMost(1.4, withRecall),
    },
    {
      measure: 'CPU a run on SQLite, 8',
      signalbox: cost('signalbox-sqlite'),
      others: forEach(DURABLE_OTHERS, (name) => cost(`${name}-sqlite`)),
    },
    shareOfLangGraph('on SQLite', ratio('signalbox-sqlite', 'langgraph-sqlite')),
    {
      measure: "Share of Mastra's CPU on SQLite, 8",
      signalbox: shareOfMastra.toFixed(2),
      target: { text: '< 1', met: shareOfMastra < 1 },
    },
    {
      measure: 'CPU with recall over CPU without, on SQLite, 8',
      signalbox: withRecallOnSqlite.toFixed(2),
      target: atMost(1.4, withRecallOnSqlite),
    },
    {
      measure: '`journal_mode`, `synchronous`',
      signalbox: describe(ours),
      target: {
        text: 'no weaker',
        met: DURABLE_OTHERS.map((name) => pragmas(`${name}-sqlite`)).every(
          (theirs) => ours.journalMode === theirs.journalMode && ours.synchronous >= theirs.synchronous,
        ),
      },
      others: forEach(DURABLE_OTHERS, (name) => describe(pragmas(`${name}-sqlite`))),
    },
  ];
}
