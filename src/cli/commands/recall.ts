import type { KnowledgeEntry } from '../../recall/knowledge.js';
import { defineCommand, readNumber, usageError } from '../command.js';
import { placeOf } from '../find-run.js';
import { DEFAULT_SCOPE, storeFlag, withStore } from '../open-store.js';
import { print, printJson, printStyled } from '../print.js';
import { describeDigest, labelled } from '../view/describe-digest.js';
import { dotted, formatDate, indent, line, paint } from '../view/style.js';

const DEFAULT_LIMIT = 5;
const TICKET_LENGTH = 200;

export const recall = defineCommand({
  usage: 'recall TEXT',
  description: 'Shows the digests of past runs that are most like TEXT, best first, and how each went.',
  maxArgs: Number.POSITIVE_INFINITY,
  flags: {
    scope: { value: 'NAME', help: `The scope to search (default "${DEFAULT_SCOPE}")` },
    team: { value: 'NAME', help: 'Only the team of this name (default: every team)' },
    limit: { value: 'N', help: `At most N digests (default ${DEFAULT_LIMIT})` },
    json: { help: 'Print the entries as JSON' },
    store: storeFlag,
  },
  async run({ args, flags }) {
    const { scope = DEFAULT_SCOPE, team } = flags;
    const text = args.join(' ');
    if (text.trim() === '') throw usageError('Say what to look for: signalbox recall "TEXT"');
    const limit = readNumber('limit', flags.limit) ?? DEFAULT_LIMIT;

    return withStore(flags.store, {}, async ({ store, name }) => {
      const entries = await store.knowledge.recall({ scope, team, text, limit });
      if (flags.json) printJson(entries);
      else if (entries.length > 0) printStyled(entries.flatMap(describeEntry).slice(1));
      else print(`Nothing like that in ${placeOf(name, scope)}.`);
      return 0;
    });
  },
});

function describeEntry({ runId, ticket, digest, learnings, createdAt }: KnowledgeEntry): string[] {
  const { status, confidence, passes, unmet, superseded } = learnings;
  const went = dotted(
    status,
    confidence && `${confidence} confidence`,
    passes > 1 && `${passes} passes`,
    superseded && 'redone later',
  );
  const facts = dotted(`run ${line(runId)}`, formatDate(createdAt));
  return [
    '',
    `${paint.cyan('◆ digest')} ${paint.bold(line(digest.handoff.to))}  ${paint.dim(facts)}`,
    ...indent([
      ...labelled('ticket', [line(ticket, TICKET_LENGTH)]),
      ...describeDigest(digest),
      ...labelled('went', [went]),
      ...labelled('unmet', unmet),
    ]),
  ];
}
