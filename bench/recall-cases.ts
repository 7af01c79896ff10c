// The model-written cases on which recall is measured, and the 1,000 tickets that a store holds meanwhile.
import { readFileSync } from 'node:fs';
import type { KnowledgeRepository, StoredEntry } from '../src/recall/knowledge.js';

interface Case {
  /** Constants were chosen on `tuning` and `unrelated`. `test` only measures. */
  batch: 'test' | 'tuning' | 'unrelated';
  ticket: string;
  /** The same request as another person might put it. Only `test` has this. */
  reworded: string;
  /** The same request, written to avoid the ticket's words. */
  otherWords: string;
  /** Another request about the same subject, in some of the same words. */
  neighbour: string;
}

const cases: Case[] = readFileSync(new URL('fixtures/tickets.jsonl', import.meta.url), 'utf8')
  .trim()
  .split('\n')
  .map((line) => JSON.parse(line));
const casesOf = (batch: Case['batch']) => cases.filter((each) => each.batch === batch);

const SUBJECTS =
  `billing service, loyalty programme, returns portal, partner API, help centre, warehouse scanner,
  payroll system, status page, gift card shop, fraud filter, chat widget, data warehouse, iOS app, referral scheme,
  booking calendar, tax calculator, shipping label tool, image resizer, audit log, VPN, applicant tracker, CRM,
  product catalogue, expense tool, email campaign, trial signup, storage cluster, build server, SMS gateway,
  price list, supplier portal, customer survey, staff handbook, analytics pipeline, single sign-on, video library,
  fleet tracker, contract archive, point of sale, community forum, patient portal, rent ledger`.split(/,\s+/);
const REQUESTS =
  `Find out who owns the #; The # shows a blank screen in Safari; Estimate the work to rebuild the #;
  Train the support team on the #; Should we retire the #?; Collect complaints about the # from last month;
  The # has a typo in its title; Set quarterly goals for the #; Give the auditors read access to the #;
  Count how many people used the # this week; The # was unreachable for ten minutes; Write an FAQ about the #;
  List the risks of outsourcing the #; Announce the changes to the #; The # sorts names in the wrong order;
  Find a cheaper alternative to the #; Make the # available in Canada; A customer praised the #, pass it on;
  Agree on a maintenance window for the #; The # ignores the saved settings`.split(/;\s+/);

const stored = [
  ...[...casesOf('test'), ...casesOf('tuning')].flatMap(({ ticket, neighbour }) => [ticket, neighbour]),
  ...SUBJECTS.flatMap((subject) => REQUESTS.map((request) => request.replace('#', subject))),
];

const toEntry = (ticket: string, runId: string): StoredEntry => ({
  key: 'k',
  team: 'desk',
  entry: {
    kind: 'from-plan',
    runId,
    ticket,
    digest: {
      problemStatement: ticket,
      acceptanceCriteria: [],
      recalledContext: '',
      decisions: [],
      handoff: { to: 'worker', deliverable: '' },
    },
    approach: '',
    learnings: { status: 'done', passes: 1, unmet: [], superseded: false },
    createdAt: 0,
  },
});

/** Stores one entry for each ticket, and returns how many. */
export async function storeTickets(knowledge: KnowledgeRepository): Promise<number> {
  for (const [n, ticket] of stored.entries())
    await knowledge.saveEntries({ scope: 'acme', runId: `${n}` }, [toEntry(ticket, `${n}`)]);
  return stored.length;
}

const topThree = async (knowledge: KnowledgeRepository, text: string) =>
  (await knowledge.recall({ scope: 'acme', team: 'desk', text, limit: 3 })).map(({ ticket }) => ticket);

/** How many reworded tickets have their original in the top three. */
export async function countFound(
  knowledge: KnowledgeRepository,
  batch: 'test' | 'tuning',
  wording: 'reworded' | 'otherWords',
) {
  let found = 0;
  for (const each of casesOf(batch))
    if ((await topThree(knowledge, each[wording])).includes(each.ticket)) found++;
  return { found, of: casesOf(batch).length };
}

/** How many tickets that have nothing to do with any stored one still recall something. */
export async function countUnrelated(knowledge: KnowledgeRepository) {
  let found = 0;
  for (const { ticket } of casesOf('unrelated')) if ((await topThree(knowledge, ticket)).length > 0) found++;
  return { found, of: casesOf('unrelated').length };
}
