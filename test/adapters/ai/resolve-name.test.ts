import { expect, test } from 'vitest';
import { resolveName } from '../../../src/adapters/ai/resolve-name.js';

const names = ['dataAnalyst', 'billing_agent', 'résumé', 'code-review', 'code_review', 'c++', 'v1.2'];

test.each([
  ['Data Analyst', 'dataAnalyst'],
  ['"data_analyst"\n', 'dataAnalyst'],
  ['**@data-analyst**', 'dataAnalyst'],
  ['the Data Analyst specialist', 'dataAnalyst'],
  ['dataAnalyst: Reads tables', 'dataAnalyst'],
  [{ name: 'DATA ANALYST' }, 'dataAnalyst'],
  [['Billing'], 'billing_agent'],
  ['resume', 'résumé'],
  ['Code-Review', 'code-review'],
])('%j means %s', (given, name) => {
  expect(resolveName(given, names)).toBe(name);
});

test.each([
  ['code review'],
  ['data analist'],
  ['data'],
  ['c#'],
  ['v12'],
  ['the agent'],
  [['c++', 'v1.2']],
  [7],
])('%j could mean several names or none, so it is left for the gate', (given) => {
  expect(resolveName(given, names)).toBe(given);
});
