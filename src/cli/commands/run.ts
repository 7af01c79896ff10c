import { ROUTES, type Route } from '../../routes/route.js';
import { definitionOf } from '../../runtime/team-definition.js';
import { defineCommand, usageError } from '../command.js';
import { budgetFlags, readBudget } from '../input/read-budget.js';
import { readTask } from '../input/read-task.js';
import { loadTeam } from '../load-team.js';
import { DEFAULT_SCOPE, withStore } from '../open-store.js';
import { reserveStdout, warn } from '../print.js';
import { conductRun } from '../running/conduct-run.js';
import { exitCodeOf } from '../running/report-outcome.js';
import { readTemporal, runFlags } from '../running/run-flags.js';

export const run = defineCommand({
  usage: 'run TEAM_FILE [TICKET]',
  description:
    'Runs the team that a .ts or .js file exports by default. Without TICKET, reads it from standard input.',
  maxArgs: 2,
  flags: {
    attach: {
      value: 'NAME=PATH',
      multiple: true,
      help: 'Attach text, an image, a PDF, a folder, or - for standard input',
    },
    constraint: { value: 'TEXT', multiple: true, help: 'A rule that reaches every specialist word for word' },
    route: { value: 'ROUTE', help: 'Where to start: fast, standard (the default) or deep' },
    'max-route': { value: 'ROUTE', help: 'How deep the run may go (default deep)' },
    scope: { value: 'NAME', help: `A user or tenant (default: the team's, or "${DEFAULT_SCOPE}")` },
    'run-id': { value: 'ID', help: 'Name the run (default: a random id)' },
    ...budgetFlags,
    ...runFlags,
  },
  async run({ args: [teamFile, ticket], flags }) {
    if (!teamFile) throw usageError('Name a team file: signalbox run TEAM_FILE [TICKET]');
    if (flags.json) reserveStdout();
    const origin = { teamFile, temporal: readTemporal(flags) };
    const config = {
      route: readRoute('route', flags.route),
      maxRoute: readRoute('max-route', flags['max-route']),
      runId: flags['run-id'],
      budget: readBudget(flags),
    };
    const team = await loadTeam(teamFile);
    const task = await readTask(ticket, flags);
    const scope = flags.scope ?? definitionOf(team).defaults.scope ?? DEFAULT_SCOPE;

    return withStore(flags.store, { create: true }, async (opened) => {
      // Only Signalbox's durable stores have `payloads`, so this team has a durable store of its own.
      if (team.store.payloads && !flags.store)
        warn(`This run is kept in ${opened.name}, not in the team's own store. --store names another.`);
      const outcome = await conductRun({
        team,
        opened,
        scope,
        origin,
        flags,
        begin: (runner, options) => runner.run(task, { ...config, ...options }),
      });
      return exitCodeOf(outcome);
    });
  },
});

function readRoute(flag: string, text: string | undefined): Route | undefined {
  const route = ROUTES.find((name) => name === text);
  if (text !== undefined && !route)
    throw usageError(`--${flag} must be fast, standard or deep, not "${text}".`);
  return route;
}
