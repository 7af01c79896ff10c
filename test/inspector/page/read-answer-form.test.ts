import { expect, test } from 'vitest';
import { readAnswerForm } from '../../../inspector/page/model/read-answer-form.js';

test('an approval with no schema takes only yes or no, since its code may take a reason for a yes', () => {
  expect(readAnswerForm({ kind: 'approval', data: { input: 1 } })).toEqual({
    type: 'approval',
    takesReason: false,
  });
});

test.each([
  [{ type: 'boolean' }, { type: 'choice', options: [true, false] }],
  [{ anyOf: [{ type: 'string' }, { type: 'null' }] }, { type: 'free', format: 'text' }],
  [{ type: 'object' }, { type: 'free', format: 'json' }],
])('a question with the schema %j gets the form %j', (schema, form) => {
  expect(readAnswerForm({ kind: 'input', schema })).toEqual(form);
});
