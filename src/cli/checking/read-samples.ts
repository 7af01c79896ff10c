import { createReadStream } from 'node:fs';
import type { TeamDefinition } from '../../runtime/team-definition.js';
import { type RecordedSamples, readRecordedSamples } from '../../testing/script/recorded-samples.js';
import { readScriptedTeam, type ScriptOptions } from '../../testing/script/scripted-team.js';
import { clip } from '../../values/clip.js';
import { toReason } from '../../values/error.js';
import { isRecord } from '../../values/json.js';
import { usageError } from '../command.js';
import { readText } from '../input/decode-text.js';

/** The data that a team's functions are checked on. */
export interface Samples extends Pick<ScriptOptions, 'task' | 'outputs'> {
  recorded?: RecordedSamples;
}

/** Reads a recording, or a file with a task and outputs. Each refusal names the file. */
export async function readSamples(file: string, team: TeamDefinition): Promise<Samples> {
  let value: unknown;
  try {
    value = JSON.parse((await readText(createReadStream(file), file, 'recording')) ?? '');
  } catch (error) {
    throw usageError(`--samples could not read ${file} as JSON: ${toReason(error, '').message}`, error);
  }
  const wrongShape = `${file} must hold an object with a "task", "outputs" by specialist, or both; or a recording from "signalbox export".`;
  if (!isRecord(value)) throw usageError(wrongShape);
  if ('format' in value || 'entries' in value) return { recorded: readRecordedSamples(value, file, team) };

  const { task, outputs = {}, ...others } = value;
  const [unknown] = Object.keys(others);
  if (unknown !== undefined) {
    const hint = 'version' in others ? ' It may be from a newer release.' : '';
    throw usageError(`${wrongShape} It has the field "${clip(unknown, 80)}".${hint}`);
  }
  if (!isRecord(outputs)) throw usageError(wrongShape);
  const samples = { task, outputs } as Samples;
  try {
    readScriptedTeam(team, samples);
  } catch (error) {
    throw usageError(`${file}: ${toReason(error, '').message}`, error);
  }
  return samples;
}
