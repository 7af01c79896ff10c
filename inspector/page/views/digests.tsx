import { memo, use, useMemo } from 'react';
import { readTicket, type TicketIndex } from '../../../src/digest/read-ticket.js';
import type { RunEventOf } from '../../../src/runtime/read-trace.js';
import { clip } from '../../../src/values/clip.js';
import { isRecord } from '../../../src/values/json.js';
import { useTeamOf } from '../hooks/use-team.js';
import { directionOf, revealOverrides } from '../model/direction.js';
import { formatCount, formatPath, formatValue } from '../model/format.js';
import { markCopies } from '../model/mark-copies.js';
import { type Briefing, refusedDrafts } from '../model/read-briefings.js';
import { fallsShort, statusOf, type Work } from '../model/read-lanes.js';
import type { Run } from '../model/read-run.js';
import { Button } from './forms.js';
import { Bar, Fold, Lines, Section, Tag, Text, Value } from './parts.js';
import { OpenWork, troublesOf, WorkTags } from './work-link.js';

/** With more digests than this, only the suspect ones start open. */
const FEW = 4;
const MARKED_CHARACTERS = 16_000;

export const Digests = memo(({ run }: { run: Run }) => {
  const key = (
    <span className="quiet">
      <mark>Marked text</mark> is copied from the ticket
    </span>
  );
  return (
    <Section name="Digests" tools={key}>
      {run.briefings.map((briefing) => (
        <TicketAndDigests key={briefing.seq} briefing={briefing} run={run} />
      ))}
    </Section>
  );
});

function TicketAndDigests({ briefing, run }: { briefing: Briefing; run: Run }) {
  const { path, recalled, tries } = briefing;
  const task = path.length === 0 ? run.started : undefined;
  const canFork =
    useTeamOf(run.summary) !== undefined && path.length === 0 && run.summary.status !== 'running';
  const ticket = useMemo(() => readTicket(briefing.ticket), [briefing.ticket]);
  const given = {
    Constraints: task?.constraints ?? [],
    Attachments: task?.attachments ?? [],
    'Recalled from earlier runs': recalled.map(({ problemStatement }) => problemStatement),
  };
  return (
    <div className="briefing">
      <div className="card ticket">
        <h3>{path.length === 0 ? 'Ticket' : <Text text={`Ticket of ${formatPath(path)}`} />}</h3>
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
        {tries.map((attempt, index) => {
          if (attempt.type === 'digest.rejected')
            return <Refused key={attempt.seq} event={attempt} ticket={ticket} />;
          const work = run.works.find(({ accepted }) => accepted === attempt) as Work;
          const startsOpen =
            attempt.thin ||
            fallsShort(work) ||
            (!work.result?.reused && (index === 0 || tries.length <= FEW));
          // A new key opens the card of work that falls short while the page is open.
          return (
            <Accepted key={`${attempt.seq} ${fallsShort(work)}`} {...{ work, ticket, startsOpen, canFork }} />
          );
        })}
      </div>
    </div>
  );
}

interface AcceptedProps {
  work: Work;
  ticket: TicketIndex;
  startsOpen: boolean;
  canFork: boolean;
}

function Accepted({ work, ticket, startsOpen, canFork }: AcceptedProps) {
  const { path, accepted, superseded } = work;
  const { digest } = accepted;
  const open = use(OpenWork);
  const status = statusOf(work);
  const isShort = fallsShort(work);
  const tone = status === 'failed' ? 'bad' : 'warn';
  const summary = (
    <>
      <strong>
        <Text text={path.at(-1) ?? ''} />
      </strong>
      {isShort && status !== 'done' && <Tag tone={tone}>{status}</Tag>}
      {accepted.thin && <Tag tone="warn">thin</Tag>}
      <WorkTags work={work} />
      <Text className="gist" text={digest.problemStatement} />
      <span className="weight">
        <span className="quiet">round {accepted.round} · substance</span>
        <Bar share={accepted.substance} tone={accepted.thin ? 'warn' : 'good'} />
        <span className="score">{accepted.substance.toFixed(2)}</span>
      </span>
    </>
  );
  const look = isShort ? `short ${tone}` : accepted.thin ? 'thin' : '';
  return (
    <Fold className={`card digest ${look}`} summary={summary} startsOpen={startsOpen}>
      {isShort && <Lines lines={troublesOf(work)} />}
      <Fields digest={digest} ticket={ticket} />
      <div className="buttons">
        <Button onClick={() => open(work)}>Calls and result</Button>
        {canFork && !superseded && <Button onClick={() => open(work, true)}>Edit and fork…</Button>}
      </div>
    </Fold>
  );
}

function Refused({ event, ticket }: { event: RunEventOf<'digest.rejected'>; ticket: TicketIndex }) {
  const { round, rejections } = event;
  const drafts = refusedDrafts(event);
  const summary = (
    <>
      <strong>{drafts.length > 1 ? formatCount(drafts.length, 'refused digest') : 'Refused'}</strong>
      {[...new Set(rejections.map(({ code }) => code))].map((code) => (
        <Tag key={code} tone="bad">
          {code}
        </Tag>
      ))}
      <Text className="gist" text={rejections[0]?.message ?? ''} />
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
export function Fields({ digest, ticket }: { digest: unknown; ticket: TicketIndex }) {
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
                <dd key={text} dir={directionOf(text)} className={texts.length > 1 ? 'item' : undefined}>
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
          <dd>
            <Text text={formatValue(handoff.to) + (inputs && `, with ${inputs}`)} />
          </dd>
        </div>
      )}
    </dl>
  );
}

const Marked = memo(({ text, ticket }: { text: string; ticket: TicketIndex }) =>
  markCopies(clip(text, MARKED_CHARACTERS), ticket).map((piece) =>
    piece.copied ? <mark key={piece.start}>{revealOverrides(piece.text)}</mark> : revealOverrides(piece.text),
  ),
);
