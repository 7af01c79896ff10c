import { createHash } from 'node:crypto';
import { mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join, relative, resolve } from 'node:path';
import * as z from 'zod/mini';
import type { RunKey } from '../../recall/knowledge.js';
import { DEFAULT_FOLDER, makeDefaultFolder, type OpenStore } from '../open-store.js';
import { warn } from '../print.js';

const optionalText = z.optional(z.string());
const originSchema = z.object({
  teamFile: z.string(),
  temporal: z.optional(z.object({ address: z.string(), namespace: optionalText, taskQueue: optionalText })),
});

/** How a run was started, so that `resume` needs only its id. Each run has a small file beside the store. */
export type RunOrigin = z.infer<typeof originSchema>;

export function saveOrigin(opened: OpenStore, run: RunKey, origin: RunOrigin): void {
  const file = fileOf(opened, run);
  // The path is relative, so that it still works after the project is moved.
  const teamFile = relative(dirname(file), origin.teamFile);
  try {
    if (!opened.file) makeDefaultFolder();
    mkdirSync(dirname(file), { recursive: true });
    writeFileSync(file, JSON.stringify({ ...origin, teamFile }));
  } catch (error) {
    warn(`To resume this run, name its team file: it could not be noted. ${(error as Error).message}`);
  }
}

/** Returns `undefined` if the command did not start the run, or if the file is damaged. */
export function readOrigin(opened: OpenStore, run: RunKey): RunOrigin | undefined {
  const file = fileOf(opened, run);
  try {
    const origin = originSchema.parse(JSON.parse(readFileSync(file, 'utf8')));
    return { ...origin, teamFile: relative('.', resolve(dirname(file), origin.teamFile)) };
  } catch {
    return undefined;
  }
}

export function forgetOrigin(opened: OpenStore, run: RunKey): void {
  rmSync(fileOf(opened, run), { force: true });
}

/** An id may be any text, so the file is named by its hash. */
function fileOf({ file, name }: OpenStore, { runId, scope }: RunKey): string {
  const hash = createHash('sha256').update(JSON.stringify([file ? '' : name, scope, runId]));
  return join(
    file ? `${file}-teams` : resolve(DEFAULT_FOLDER, 'teams'),
    `${hash.digest('hex').slice(0, 32)}.json`,
  );
}
