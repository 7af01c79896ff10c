import { useState } from 'react';
import type { TracedCall } from '../../../src/runtime/read-calls.js';
import { isRecord } from '../../../src/values/json.js';
import { formatDuration, formatNumber, formatUsage, formatValue } from '../model/format.js';
import { Fold, Tag, Text, Value } from './parts.js';

const ROWS = 50;

/** Model calls, tool calls and steps, in the order in which they began. */
export function Calls({ calls, reused }: { calls: TracedCall[]; reused?: boolean }) {
  const [rows, setRows] = useState(ROWS);
  if (calls.length === 0)
    return (
      <p className="quiet">
        {reused ? 'Its calls are in the origin.' : 'No model call, tool call or step is recorded.'}
      </p>
    );
  return (
    <div className="card calls">
      {[...calls.slice(0, rows).entries()].map(([place, call]) => (
        <Call key={place} call={call} />
      ))}
      {calls.length > rows && (
        <button type="button" className="plain more" onClick={() => setRows(rows + ROWS)}>
          Show more: {formatNumber(calls.length - rows)} to go
        </button>
      )}
    </div>
  );
}

function Call({ call }: { call: TracedCall }) {
  const { kind, name, caller, input, error, unfinished, usage, startedAt, endedAt } = call;
  const output = kind === 'model' ? replyOf(call.output) : call.output;
  const facts = [
    usage.totalTokens > 0 && formatUsage(usage),
    endedAt !== undefined && formatDuration(endedAt - startedAt),
  ];
  const summary = (
    <>
      <Tag tone={kind === 'model' ? 'attention' : ''}>{kind}</Tag>
      <strong>
        <Text text={name} />
      </strong>
      {caller !== 'execute' && <span className="quiet">in {caller}</span>}
      {error !== undefined && <Tag tone="bad">failed</Tag>}
      {unfinished && <Tag tone="warn">unfinished</Tag>}
      <Text className="gist" text={(error ?? formatValue(output)).slice(0, 200)} />
      <span className="quiet">{facts.filter(Boolean).join(' · ')}</span>
    </>
  );
  const parts = [
    ...(kind === 'model' ? promptOf(input) : [['Input', input] as const]),
    ['Output', output],
    ['Error', error],
  ];
  return (
    <Fold className="call" summary={summary}>
      <dl className="fields">
        {[...parts.entries()].map(
          ([place, [label, value]]) =>
            value !== undefined && (
              <div key={place}>
                <dt>{String(label)}</dt>
                <dd>
                  <Value value={value} />
                </dd>
              </div>
            ),
        )}
        {kind === 'model' && input === undefined && <p className="quiet">Its prompt was not recorded.</p>}
      </dl>
    </Fold>
  );
}

/** What a model call added to its conversation, by role. */
function promptOf(input: unknown): (readonly [string, unknown])[] {
  if (!isRecord(input) || !Array.isArray(input.messages)) return [['Input', input]];
  const messages = input.messages as { role: string; text: string }[];
  const capitalize = (role: string) => role.charAt(0).toUpperCase() + role.slice(1);
  return [
    ['Model', input.model],
    ['System', input.system],
    ...messages.map(({ role, text }) => [capitalize(role), text] as const),
  ];
}

/** A model's text, and then a line for each tool that it called. A reply of another shape is left as it is. */
function replyOf(output: unknown): unknown {
  if (!isRecord(output)) return output;
  const { text, toolCalls = [], ...rest } = output;
  if (typeof text !== 'string' || !Array.isArray(toolCalls) || Object.keys(rest).length > 0) return output;
  const called = toolCalls
    .filter(isRecord)
    .map(({ name, input }) => `→ ${name}(${JSON.stringify(input) ?? ''})`);
  return [text, ...called].filter(Boolean).join('\n');
}
