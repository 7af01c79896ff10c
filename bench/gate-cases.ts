import { readFileSync } from 'node:fs';
import type { Digest } from '../src/digest/digest.js';

export interface Case {
  kind: string;
  ticket: string;
  digest: Digest;
}

/** A digest as the fixtures hold it. One without a ticket is filler, which fits any. */
interface Brief {
  batch?: string;
  kind?: string;
  ticket?: string;
  problem: string;
  criteria: string[];
  decisions?: string[];
  context?: string;
  deliverable: string;
}

export const readRows = <Row>(path: string | URL): Row[] =>
  readFileSync(path, 'utf8')
    .split('\n')
    .filter((line) => line.trim())
    .map((line) => JSON.parse(line));

const readFixture = (name: string) => readRows<Brief>(new URL(`fixtures/${name}.jsonl`, import.meta.url));

const toCase = (kind: string, ticket: string, brief: Brief): Case => ({
  kind,
  ticket,
  digest: {
    problemStatement: brief.problem,
    acceptanceCriteria: brief.criteria,
    recalledContext: brief.context ?? '',
    decisions: brief.decisions ?? [],
    handoff: { to: 'worker', deliverable: brief.deliverable },
  },
});

/** The written digests of a set, and the lazy ones that a script makes from its tickets. */
export function loadCases(set: 'tuning' | 'held-out'): Case[] {
  const written = readFixture(set);
  const briefs = readFixture('briefs').filter(({ batch }) => batch === set);
  const tickets = [...new Set(written.flatMap(({ ticket }) => ticket ?? []))];
  return [
    ...[...written, ...briefs].flatMap((brief, at) => {
      if (brief.ticket) return [toCase(brief.kind ?? 'short', brief.ticket, brief)];
      return tickets.filter((_, n) => n % 5 === at % 5).flatMap((ticket) => useFiller(brief, ticket));
    }),
    ...tickets.flatMap(copyTicket),
  ];
}

function useFiller(filler: Brief, ticket: string): Case[] {
  const padded = { ...filler, problem: `${filler.problem} ${ticket}` };
  return [toCase('filler', ticket, filler), toCase('padded', ticket, padded)];
}

/** The ticket whole and cut short, with itself or generic words in the other fields. */
function copyTicket(ticket: string): Case[] {
  return [1, 0.7, 0.4].flatMap((share) => {
    const problem = ticket.slice(0, ticket.length * share);
    return [
      { problem, criteria: [problem], deliverable: problem },
      { problem, criteria: ['The task is completed'], deliverable: 'The result' },
      { problem, criteria: ['The question is answered'], deliverable: 'A report' },
    ].map((brief) => toCase('copy', ticket, brief));
  });
}
