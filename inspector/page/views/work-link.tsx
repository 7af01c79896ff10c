import { createContext, use } from 'react';
import type { WorkKey } from '../../viewer/protocol.js';
import { formatPath } from '../model/format.js';
import type { Work } from '../model/read-lanes.js';
import { Tag, Text } from './parts.js';

export const ROOT: WorkKey = { path: [], nth: 0 };

/** Opens a delegation's panel, with its digest ready to edit if `editing`. */
export const OpenWork = createContext<(work: WorkKey, editing?: boolean) => void>(() => {});

/** A delegation's name, which opens it. */
export function WorkLink({ work, text }: { work: WorkKey; text?: string }) {
  const open = use(OpenWork);
  return (
    <button type="button" className="link" aria-haspopup="dialog" onClick={() => open(work)}>
      <Text text={text ?? formatPath(work.path)} />
    </button>
  );
}

/** What a delegation's status does not say. */
export function WorkTags({ work: { superseded, stale, retries, result } }: { work: Work }) {
  const confidence = result?.confidence;
  return (
    <>
      {result?.reused && <Tag>reused</Tag>}
      {superseded && <Tag>superseded</Tag>}
      {stale && <Tag tone="warn">stale</Tag>}
      {retries.length > 0 && <Tag tone="warn">{retries.length + 1} attempts</Tag>}
      {confidence && (
        <Tag tone={['low', 'blocker'].includes(confidence) ? 'warn' : ''}>confidence: {confidence}</Tag>
      )}
    </>
  );
}

/** All that went wrong in a delegation, oldest first. */
export function troublesOf({ retries, result, stale }: Work): string[] {
  return [
    ...retries.map(({ error }, place) => `Attempt ${place + 1}: ${error.message}`),
    ...(result?.error
      ? [`${retries.length > 0 ? `Attempt ${retries.length + 1}: ` : ''}${result.error.message}`]
      : []),
    ...(result?.unmet ?? []).map((criterion) => `Unmet: ${criterion}`),
    ...(stale ? ['One of its inputs has since been redone.'] : []),
  ];
}
