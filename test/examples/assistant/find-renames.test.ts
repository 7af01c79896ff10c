import { expect, test } from 'vitest';
import { findRenames } from '../../../examples/assistant/find-renames.js';
import { readNotes } from '../../../examples/assistant/read-notes.js';

const otherNames = (text) => findRenames(['falcon', 'launch'], readNotes({ text })).map(({ also }) => also);

test.each([
  'Project Falcon was renamed to Osprey after the vote.',
  'On 3 May, we renamed Falcon to Osprey.',
  'Falcon is now called "Osprey".',
  'Falcon is now Osprey.',
  'Osprey (formerly Falcon) is on time.',
  'We switched from Falcon to Osprey in May.',
  'Falcon has been replaced by Osprey.',
])('%s gives the other name', (sentence) => {
  expect(otherNames(sentence)).toEqual(['Osprey']);
});

test('a chain of renames is followed', () => {
  expect(otherNames('Falcon became Osprey.\n\nOsprey was renamed Kite.')).toEqual(['Osprey', 'Kite']);
});

test.each([
  'Heron is now called Crane.',
  'Falcon is now late.',
  'Falcon became urgent.',
  'The staging database is named falcon.',
  'Falcon is called by Jenkins.',
  'Falcon is now called twice.',
  'If Falcon is renamed to Osprey, links break.',
  'Falcon can be replaced with Osprey.',
  'We never renamed Falcon to Osprey.',
  'Each falcon is replaced with a dash.',
])('%s changes nothing', (sentence) => {
  expect(otherNames(sentence)).toEqual([]);
});
