import type { SpecialistConfig } from '../../machines/effects.js';
import { isRecord } from '../../values/json.js';
import { cutValue } from '../core/cut-value.js';
import type { Entry, RunConfig } from '../core/entry.js';
import type { JournalEntry } from './store.js';

/** Format 1 did not mark a model's calls and approval checks, so they are known by the keys that they had. */
const MODEL_STEP = /^(model:\d+|.+:json:\d+|.+:check)$/;
const MODEL_CALL = /^(model:\d+|.+:json:\d+|plan|synthesis)$/;

/** An entry of journal format 1 in today's format. It replays on version 1 of the charts. */
export function migrateFormat1(stored: JournalEntry): Entry {
  const { terms, site, ...entry } = stored as Entry & { terms?: RunConfig; site?: string };
  switch (entry.type) {
    case 'start': {
      const config = terms as RunConfig;
      return {
        ...entry,
        version: 1,
        backend: site,
        config: { ...config, task: { ...config.task, corrections: [], history: [] } },
      };
    }
    case 'resume':
      return { ...entry, version: 1, backend: site };
    case 'ask':
      return {
        ...entry,
        asking: { ...entry.asking, kind: entry.asking.name.endsWith('approval') ? 'approval' : 'input' },
      };
    case 'step': {
      const isAction = entry.job.endsWith('/execute') && !MODEL_STEP.test(entry.name);
      const shown = { name: entry.name, output: cutValue(entry.value) };
      if (isAction) return { ...entry, action: shown, details: { kind: 'step' } };
      return { ...entry, details: { ...shown, kind: MODEL_CALL.test(entry.name) ? 'model' : 'step' } };
    }
    case 'done':
      return entry.job.includes('/digest.') ? { ...entry, value: migrateDraft(entry.value) } : entry;
    default:
      return entry;
  }
}

function migrateDraft(draft: unknown): unknown {
  if (!isRecord(draft) || draft.kind !== 'plan') return draft;
  const plan = draft.plan as { digests: { terms: SpecialistConfig }[] };
  const digests = plan.digests.map(({ terms, ...passed }) => ({ ...passed, config: terms }));
  return { ...draft, plan: { ...plan, digests } };
}
