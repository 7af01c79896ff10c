// Measures how often recall finds a reworded ticket among 1,000, by words alone and with a trained model.
// Run `npm run install:models` once, and then: npx tsx bench/recall-meaning.ts [--model NAME] [--tuning]
import { parseArgs } from 'node:util';
import { memoryStore } from 'xstate-signalbox';
import { withEmbeddings } from 'xstate-signalbox/ai';
import { loadEmbeddingModel } from '../test/models/load-embedding-model.js';
import { countFound, countUnrelated, storeTickets } from './recall-cases.js';

const { values } = parseArgs({ options: { model: { type: 'string' }, tuning: { type: 'boolean' } } });
const model = await loadEmbeddingModel(values.model);
const plain = memoryStore();
const embedded = withEmbeddings(plain, { model, timeoutMs: 60_000 });
console.log(`${await storeTickets(embedded.knowledge)} entries`);

for (const [name, { knowledge }] of Object.entries({ 'Words alone': plain, [model.modelId]: embedded })) {
  const counts = values.tuning
    ? { 'in other words, in the top three': await countFound(knowledge, 'tuning', 'otherWords') }
    : {
        'reworded, in the top three': await countFound(knowledge, 'test', 'reworded'),
        'in other words, in the top three': await countFound(knowledge, 'test', 'otherWords'),
      };
  const all = { ...counts, 'unrelated, recall something': await countUnrelated(knowledge) };
  for (const [what, { found, of }] of Object.entries(all)) console.log(`${name}: ${what}: ${found} of ${of}`);
}
