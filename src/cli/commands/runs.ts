import { type ShownStatus, statusOfRun } from '../../../inspector/status-of-run.js';
import { eachRun } from '../../runtime/store/list-runs.js';
import type { ListedRun, RunFilter } from '../../runtime/store/store.js';
import { defineCommand, readNumber, usageError } from '../command.js';
import { placeOf } from '../find-run.js';
import { DEFAULT_SCOPE, storeFlag, withStore } from '../open-store.js';
import { print, printJson, printStyled } from '../print.js';
import { formatDate, line, paint, paintStatus, toColumns } from '../view/style.js';

const TICKET_LENGTH = 60;
const STATUS_COLUMN = 1;
const STATUSES = Object.keys(paintStatus) as ShownStatus[];

export const runs = defineCommand({
  usage: 'runs',
  description:
    'Lists the stored runs, newest first. A run is "stalled" if it is unfinished, does not wait, and no process holds it.',
  maxArgs: 0,
  flags: {
    scope: { value: 'NAME', help: 'Only this scope (default: every scope)' },
    status: { value: 'STATUS', help: `Only this status: ${STATUSES.join(', ')}` },
    search: { value: 'TEXT', help: 'Only runs whose ticket has all of these words' },
    limit: { value: 'N', help: 'Only the newest N' },
    json: { help: 'Print the list as JSON' },
    store: storeFlag,
  },
  async run({ flags }) {
    const filter = { scope: flags.scope, text: flags.search, ...readStatus(flags.status) };
    const limit = readNumber('limit', flags.limit) ?? Number.POSITIVE_INFINITY;
    return withStore(flags.store, {}, async ({ store, name }) => {
      const found: ListedRun[] = [];
      for await (const run of eachRun(store, filter, 'runs')) {
        if (found.length === limit) break;
        found.push(run);
      }
      if (flags.json) printJson(found);
      else if (found.length > 0) printStyled(describeRuns(found));
      else if (flags.status || flags.search) print(`No run matches in ${placeOf(name, flags.scope)}.`);
      else print(`No runs in ${placeOf(name, flags.scope)}. Start one: signalbox run TEAM_FILE "TICKET"`);
      return 0;
    });
  },
});

/** The filter matches the list's own column, so `running` leaves out the stalled runs. */
function readStatus(text: string | undefined): Pick<RunFilter, 'status' | 'stalled'> {
  if (text === undefined) return {};
  const status = STATUSES.find((name) => name === text);
  if (!status) throw usageError(`--status must be one of ${STATUSES.join(', ')}; not "${text}".`);
  if (status === 'running' || status === 'stalled')
    return { status: 'running', stalled: status === 'stalled' };
  return { status };
}

function describeRuns(found: ListedRun[]): string[] {
  const withScope = found.some(({ scope }) => scope !== DEFAULT_SCOPE);
  const rows = found.map((run) => [
    line(run.runId),
    statusOfRun(run),
    formatDate(run.createdAt),
    line(run.team),
    ...(withScope ? [line(run.scope) || '-'] : []),
    line(run.title, TICKET_LENGTH),
  ]);
  const labels = ['RUN', 'STATUS', 'STARTED', 'TEAM', ...(withScope ? ['SCOPE'] : []), 'TICKET'];
  const [head = '', ...body] = toColumns([labels, ...rows], (cell, column) =>
    column === STATUS_COLUMN ? (paintStatus[cell.trim() as ShownStatus]?.(cell) ?? cell) : cell,
  );
  return [paint.dim(head), ...body];
}
