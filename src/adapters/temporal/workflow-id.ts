import type { RunKey } from '../../recall/knowledge.js';

const PREFIX = 'signalbox/';

/** Only what would be ambiguous or is no valid text is escaped, so that ids read well in Temporal's own tools. */
const encode = (name: string) =>
  name.replace(/[%/\p{Cc}\p{Cs}]/gu, (unit) => `%${unit.charCodeAt(0).toString(16).padStart(4, '0')}`);
const decode = (text: string) =>
  text.replace(/%(.{4})/g, (_escape, hex: string) => String.fromCharCode(Number.parseInt(hex, 16)));

/** `signalbox/SCOPE/RUN`. Temporal runs one workflow of an id at a time, so a run has one driver. */
export function workflowIdOf({ scope, runId }: RunKey): string {
  return `${PREFIX}${encode(scope)}/${encode(runId)}`;
}

export function runKeyOf(workflowId: string): RunKey {
  const [scope = '', runId = ''] = workflowId.slice(PREFIX.length).split('/').map(decode);
  return { scope, runId };
}
