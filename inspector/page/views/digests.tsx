import { memo, useMemo } from 'react';
import { readTicket, type TicketIndex } from '../../../src/digest/read-ticket.js';
import type { RunEventOf } from '../../../src/runtime/read-trace.js';
import { clip } from '../../../src/values/clip.js';
import { isRecord } from '../../../src/values/json.js';
import { formatPath, formatValue } from '../model/format.js';
import { markCopies } from '../model/mark-copies.js';
import type { Briefing } from '../model/read-briefings.js';
import { eventsOf, type Run } from '../model/read-run.js';
import { Bar, Fold, Lines, Section, Tag, Value } from './parts.js';

/** With more digests than this, only the suspect ones start open. */
const FEW = 4;
const MARKED_CHARACTERS = 16_000;

export const Digests = memo(({ run }: { run: Run }) => {
  const key = (
    <span className="quiet">
      <mark>Marked text</mark> is copied from the ticket
    </span>
  );
  const [started] = eventsOf(run.events, 'run.started');
  return (
    <Section name="Digests" tools={key}>
      {run.briefings.map((briefing) => (
        <TicketAndDigests
          key={briefing.seq}
          briefing={briefing}
          task={briefing.path.length === 0 ? started : undefined}
        />
      ))}
    </Section>
  );
});

function TicketAndDigests({ briefing, task }: { briefing: Briefing; task?: RunEventOf<'run.started'> }) {
  const { path, recalled, tries } = briefing;
  const ticket = useMemo(() => readTicket(briefing.ticket), [briefing.ticket]);
  const given = {
    Constraints: task?.constraints ?? [],
    Attachments: task?.attachments ?? [],
    'Recalled from earlier runs': recalled.map(({ problemStatement }) => problemStatement),
  };
  return (
    <div className="briefing">
      <div className="card ticket">
        <h3>{path.length === 0 ? 'Ticket' : `Ticket of ${formatPath(path)}`}</h3>
        <Value className="prose" value={briefing.ticket} />
        {Object.entries(given).map(
          ([name, lines]) =>
            lines.length > 0 && (
              <div key={name}>
                <h3>{name}</h3>
                <Lines lines={lines} />
              </div>
            ),
        )}
      </div>
      <div className="tries">
        {tries.length === 0 && <p className="quiet">The coordinator has written no digest.</p>}
        {tries.map((attempt, index) =>
          attempt.type === 'digest.rejected' ? (
            <Refused key={attempt.seq} event={attempt} ticket={ticket} />
          ) : (
            <Accepted
              key={attempt.seq}
              event={attempt}
              ticket={ticket}
              startsOpen={attempt.thin || index === 0 || tries.length <= FEW}
            />
          ),
        )}
      </div>
    </div>
  );
}

function Accepted({
  event,
  ticket,
  startsOpen,
}: {
  event: RunEventOf<'digest.accepted'>;
  ticket: TicketIndex;
  startsOpen: boolean;
}) {
  const { id, digest, round, substance, thin } = event;
  const summary = (
    <>
      <strong>{id}</strong>
      {thin && <Tag tone="warn">thin</Tag>}
      <span className="gist">{digest.problemStatement}</span>
      <span className="quiet">round {round} · substance</span>
      <Bar share={substance} tone={thin ? 'warn' : 'good'} />
      <span className="score">{substance.toFixed(2)}</span>
    </>
  );
  return (
    <Fold className={thin ? 'card digest thin' : 'card digest'} summary={summary} startsOpen={startsOpen}>
      <Fields digest={digest} ticket={ticket} />
    </Fold>
  );
}

function Refused({
  event: { round, rejections, plan },
  ticket,
}: {
  event: RunEventOf<'digest.rejected'>;
  ticket: TicketIndex;
}) {
  const planned: unknown[] = isRecord(plan) && Array.isArray(plan.delegate) ? plan.delegate : [plan];
  const atFault = planned.filter((_, index) =>
    rejections.some(({ path }) => path?.startsWith(`delegate[${index}]`)),
  );
  const drafts = atFault.length > 0 ? atFault : planned;
  const summary = (
    <>
      <strong>Refused</strong>
      {[...new Set(rejections.map(({ code }) => code))].map((code) => (
        <Tag key={code} tone="bad">
          {code}
        </Tag>
      ))}
      <span className="gist" />
      <span className="quiet">round {round}</span>
    </>
  );
  return (
    <Fold className="card digest refused" summary={summary} startsOpen={drafts.length <= FEW}>
      <Lines lines={rejections.map(({ message }) => message)} />
      {[...drafts.entries()].map(
        ([place, draft]) => draft !== undefined && <Fields key={place} digest={draft} ticket={ticket} />,
      )}
    </Fold>
  );
}

/** A refused draft may have any shape. If it is not a digest, it is shown unchanged. */
function Fields({ digest, ticket }: { digest: unknown; ticket: TicketIndex }) {
  const fields =
    isRecord(digest) && 'problemStatement' in digest ? (digest as Record<string, unknown>) : undefined;
  const handoff = isRecord(fields?.handoff) ? fields.handoff : {};
  const written = {
    Draft: fields ? undefined : digest,
    Problem: fields?.problemStatement,
    Criteria: fields?.acceptanceCriteria,
    Known: fields?.recalledContext,
    Decisions: fields?.decisions,
    Deliverable: handoff.deliverable,
  };
  const inputs = Array.isArray(handoff.inputs) ? handoff.inputs.map(formatValue).join(', ') : '';
  return (
    <dl className="fields">
      {Object.entries(written).map(([name, value]) => {
        const texts = [...new Set([value].flat().map(formatValue))].filter(Boolean);
        return (
          texts.length > 0 && (
            <div key={name}>
              <dt>{name}</dt>
              {texts.map((text) => (
                <dd key={text} className={texts.length > 1 ? 'item' : undefined}>
                  <Marked text={text} ticket={ticket} />
                </dd>
              ))}
            </div>
          )
        );
      })}
      {handoff.to !== undefined && (
        <div>
          <dt>For</dt>
          <dd>{formatValue(handoff.to) + (inputs && `, with ${inputs}`)}</dd>
        </div>
      )}
    </dl>
  );
}

const Marked = memo(({ text, ticket }: { text: string; ticket: TicketIndex }) =>
  markCopies(clip(text, MARKED_CHARACTERS), ticket).map((piece) =>
    piece.copied ? <mark key={piece.start}>{piece.text}</mark> : piece.text,
  ),
);
