// A short CPU comparison to tune against: npm run quick -- [contender...] [--sizes 8,32] [--profiles FOLDER]
import { join } from 'node:path';
import { parseArgs } from 'node:util';
import { contenders, type Name } from './contenders.ts';
import { measureCpu } from './measure-cpu.ts';
import { shareProfile } from './share-profile.ts';

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: { sizes: { type: 'string', default: '8' }, profiles: { type: 'string' } },
});
const sizes = values.sizes.split(',').map(Number);
const names = [...new Set(['xstate', 'signalbox', ...positionals])] as Name[];
// A release must be given a folder, which only ../release.ts does.
const known = Object.keys(contenders).filter((name) => !name.startsWith('release'));
if (!names.every((name) => known.includes(name)) || !sizes.every((size) => size >= 1 && size <= 32)) {
  throw new Error(`Sizes are 1 to 32, and the contenders are ${known.join(', ')}.`);
}

const cpu = await measureCpu({ names, sizes, rounds: 11, profiles: values.profiles });
for (const size of sizes) {
  for (const name of names) {
    const ratio = cpu.ms(name, size) / cpu.ms('xstate', size);
    console.log(`${size} specialists, ${name}: ${cpu.ms(name, size).toFixed(3)} ms, ${ratio.toFixed(2)}×`);
  }
}
if (values.profiles) {
  for (const name of names)
    console.log(`${name}: ${shareProfile(join(values.profiles, `${name}.cpuprofile`))}`);
}
