// Signalbox beside its peers: npm run peers -- [cpu] [heap] [import] [bundle] [size] [--only-8]
// Prints a Markdown table, and exits with 1 if a target is missed. docs/benchmarks.md has the method.
import { availableParallelism, cpus } from 'node:os';
import { parseArgs } from 'node:util';
import { formatTable, type Row } from './format-table.ts';
import { bundleRows } from './rows/bundle.ts';
import { cpuRows } from './rows/cpu.ts';
import { heapRows } from './rows/heap.ts';
import { importRows } from './rows/import.ts';
import { sizeRows } from './rows/size.ts';
import { quietEnv } from './start-process.ts';

const { values, positionals: asked } = parseArgs({
  allowPositionals: true,
  options: { 'only-8': { type: 'boolean' } },
});
const cpu = () => cpuRows(values['only-8'] ? [8] : [3, 8, 32]);

const parts = new Map(
  Object.entries({ cpu, heap: heapRows, import: importRows, bundle: bundleRows, size: sizeRows }),
);

const unknown = asked.find((name) => !parts.has(name));
if (unknown !== undefined) {
  console.error(`There is no part "${unknown}". The parts are ${[...parts.keys()].join(', ')}.`);
  process.exit(2);
}

Object.assign(process.env, quietEnv);
const rows: Row[] = [];
try {
  for (const [name, measure] of parts) {
    if (asked.length > 0 && !asked.includes(name)) continue;
    console.error(`Measuring ${name}…`);
    rows.push(...(await measure()));
  }
} finally {
  // A part that fails does not take the figures before it with it.
  console.log(`\n${formatTable(rows)}\n`);
}
console.log(
  `Node ${process.versions.node} on ${process.platform}, ${availableParallelism()} cores of ${cpus()[0]?.model}.`,
);
if (rows.some(({ target }) => target?.met === false)) process.exitCode = 1;
