import { memo } from 'react';
import type { Usage } from '../../../src/values/usage.js';
import { formatCost, formatDuration, formatNumber, formatValue } from '../model/format.js';
import { fallsShort, type Work } from '../model/read-lanes.js';
import { delegatedUsage, type Run, statusWithin } from '../model/read-run.js';
import { Bar, Lines, Section, Status, Text } from './parts.js';
import { ROOT, troublesOf, WorkLink, WorkTags } from './work-link.js';

export const Results = memo(({ run }: { run: Run }) => {
  const { lanes, usage, outcome } = run;
  return (
    <Section name="Results">
      <div className="card">
        <table>
          <thead>
            <tr>
              <th className="wide">Delegation</th>
              <th>Status</th>
              {['Time', 'In', 'Out', 'Tokens', 'Cost'].map((name) => (
                <th key={name} className="number">
                  {name}
                </th>
              ))}
            </tr>
          </thead>
          <tbody>
            {run.works.map((work) => (
              <Row key={work.from} run={run} work={work} />
            ))}
            <tr>
              <td colSpan={3} className="wide">
                <WorkLink work={ROOT} />{' '}
                {outcome && (
                  <span className="quiet">
                    {outcome.status === 'waiting' ? 'and unfinished work' : 'itself'}
                  </span>
                )}
              </td>
              {outcome ? (
                <Spent usage={subtract(usage, delegatedUsage(lanes))} whole={usage} />
              ) : (
                <td colSpan={4} />
              )}
            </tr>
          </tbody>
          <tfoot>
            <tr>
              <td colSpan={3} className="wide">
                {outcome ? 'Total' : 'Total of the finished work'}
              </td>
              <Spent usage={usage} />
            </tr>
          </tfoot>
        </table>
      </div>
    </Section>
  );
});

function Row({ run, work }: { run: Run; work: Work }) {
  const { events, usage } = run;
  const { result, started = -1, to = -1 } = work;
  const [first, last] = [events[started], events[to]];
  const troubles = troublesOf(work);
  return (
    <tr
      className={
        fallsShort(work)
          ? `short ${result?.status === 'failed' ? 'bad' : 'warn'}`
          : work.superseded
            ? 'superseded'
            : undefined
      }
    >
      <td className="wide">
        <p className="named">
          <WorkLink work={work} />
          <WorkTags work={work} />
          {result?.output !== undefined && (
            <Text className="gist" text={formatValue(result.output).slice(0, 200)} />
          )}
        </p>
        {troubles.length > 0 && <Lines lines={troubles} />}
      </td>
      <td>
        <Status status={statusWithin(run, work)} />
      </td>
      <td className="number">{first && last && formatDuration(last.at - first.at)}</td>
      {result ? <Spent usage={result.usage} whole={usage} /> : <td colSpan={4} />}
    </tr>
  );
}

function Spent({ usage, whole }: { usage: Usage; whole?: Usage }) {
  return (
    <>
      <td className="number minor">{formatNumber(usage.inputTokens)}</td>
      <td className="number minor">{formatNumber(usage.outputTokens)}</td>
      <td className="number" data-name="tokens">
        {whole && whole.totalTokens > 0 && <Bar share={usage.totalTokens / whole.totalTokens} />}
        <span className="amount">{formatNumber(usage.totalTokens)}</span>
      </td>
      <td className="number" data-name="cost">
        {formatCost(usage.cost)}
      </td>
    </>
  );
}

function subtract(whole: Usage, part: Usage): Usage {
  const rest = (field: keyof Usage) => Math.max(0, whole[field] - part[field]);
  return {
    inputTokens: rest('inputTokens'),
    outputTokens: rest('outputTokens'),
    totalTokens: rest('totalTokens'),
    cost: rest('cost'),
  };
}
