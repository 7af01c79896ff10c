import { Hono } from 'hono';
import * as z from 'zod/mini';
import type { Awaitable } from '../../runtime/functions.js';
import { aFunction, aName, count } from '../../runtime/run-options.js';
import { requireMember } from '../../runtime/store/require-member.js';
import type { Store } from '../../runtime/store/store.js';
import { requireShape } from '../../values/check-shape.js';
import { SignalboxError } from '../../values/error.js';
import { type Access, Caller, type CallerEnv, type TeamAccess } from './caller.js';
import { chatRoutes } from './chat-routes.js';
import { errorResponse } from './error-response.js';
import { readJson } from './read-request.js';
import { runRoutes } from './run-routes.js';
import { type HandlerLimits, ScopeLimits } from './scope-limits.js';

/** A team from `createTeam`, or from Temporal's `connectTeam`. */
export interface ServedTeam<Context = unknown> {
  readonly name: string;
  readonly store: Store;
  start(task: string, options?: { scope?: string; context?: Context }): Promise<unknown>;
  attach(runId: string, options?: { scope?: string; context?: Context }): unknown;
}

/** How to serve a team. */
export interface HandlerOptions<Context = unknown> {
  /** Says who the caller is and what it may do. Returning nothing refuses the request with 401. */
  authorize(request: Request): Awaitable<Access<Context> | undefined | null | false | ''>;
  /** The part of the path before `/runs` and `/chat`, such as `/api`. */
  basePath?: string;
  limits?: HandlerLimits;
}

const teamSchema = z.object({ name: z.string(), store: z.object({}), start: aFunction, attach: aFunction });
const optionsSchema = z.strictObject({
  authorize: aFunction,
  basePath: z.optional(z.string().check(z.regex(/^(\/[\w.~@-]+)*\/?$/, 'must be a path, such as /api'))),
  limits: z.optional(
    z.strictObject({
      bodyBytes: count(1),
      streams: count(1),
      runs: z.optional(z.int().check(z.gte(1), z.lte(1000))),
    }),
  ),
});

/**
 * Puts a team behind a URL, as a web-standard handler for Hono, Next.js, Node or Bun. It serves `/runs` for
 * `httpTeam`, and `/chat` for the AI SDK's `useChat`.
 *
 * @example
 * const handle = createHandler(team, {
 *   basePath: '/api',
 *   authorize: async (request) => {
 *     const user = await findUser(request.headers.get('cookie'));
 *     return user && { scope: user.id, mayAnswer: () => user.isManager };
 *   },
 * });
 * export { handle as GET, handle as POST };
 */
export function createHandler<Context>(
  team: ServedTeam<Context>,
  options: HandlerOptions<NoInfer<Context>>,
): (request: Request) => Promise<Response> {
  requireShape(teamSchema, team, 'team', 'invalid-team');
  const checked = requireShape(optionsSchema, options, 'handler options', 'invalid-options');
  requireMember(team.store.journal.search, 'journal.search', 'createHandler');
  requireMember(team.store.journal.poll, 'journal.poll', 'createHandler');
  requireMember(team.store.commands, 'commands', 'createHandler');
  const limits = new ScopeLimits(checked.limits);
  const app = new Hono<CallerEnv>().basePath(checked.basePath || '/');

  app.use(async (c, next) => {
    const access = await authorize(options, c.req.raw);
    if (c.req.method === 'POST') c.set('sent', await readJson(c.req.raw, limits.bodyBytes));
    else if (c.req.method !== 'GET') throw new SignalboxError('method-not-allowed', 'Use GET or POST.');
    c.set('caller', new Caller(team as unknown as TeamAccess, access, limits));
    c.header('cache-control', 'no-store');
    await next();
  });
  app.route('/runs', runRoutes());
  app.route('/chat', chatRoutes());
  app.notFound(() => errorResponse(new SignalboxError('not-found', 'There is no such route.')));
  app.onError(errorResponse);

  return async (request) => app.fetch(request);
}

async function authorize(options: HandlerOptions, request: Request): Promise<Access> {
  let access: Awaited<ReturnType<HandlerOptions['authorize']>>;
  try {
    access = await options.authorize(request);
  } catch (cause) {
    throw new Error('authorize threw.', { cause });
  }
  if (!access) throw new SignalboxError('unauthorized', 'The request is not authorized.');
  // A missing user id must never widen into the runs that have no scope.
  if (!aName.safeParse(access.scope).success)
    throw new SignalboxError('unauthorized', 'authorize gave no scope: text of 1 to 256 characters.');
  return access;
}
