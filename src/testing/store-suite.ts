import type { Store } from '../runtime/store/store.js';
import { journalCases } from './store-suite-journal.js';
import { knowledgeCases } from './store-suite-knowledge.js';
import { optionalCases } from './store-suite-optional.js';
import { vectorCases } from './store-suite-vectors.js';

/** One rule that every store keeps. */
export interface StoreCase {
  name: string;
  /** Rejects, saying what differed, if the store breaks the rule. */
  run(): Promise<void>;
}

/**
 * The rules that every store keeps, as cases for any test runner. Each case calls `createStore` for an
 * empty store, and afterwards calls that store's `close` if it has one.
 *
 * @example
 * for (const { name, run } of storeSuite(() => myStore())) test(name, run);
 */
export function storeSuite(createStore: () => Store | Promise<Store>): StoreCase[] {
  const cases = { ...journalCases, ...optionalCases, ...knowledgeCases, ...vectorCases };
  return Object.entries(cases).map(([name, check]) => ({
    name,
    async run() {
      const store = await createStore();
      try {
        await check(store);
      } finally {
        if ('close' in store && typeof store.close === 'function') await store.close();
      }
    },
  }));
}
