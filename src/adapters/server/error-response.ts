import { SignalboxError } from '../../values/error.js';

/** The errors that are the caller's own. Their messages say nothing about the inside of a run. */
const STATUSES = new Map([
  ['invalid-request', 400],
  ['invalid-task', 400],
  ['invalid-options', 400],
  ['invalid-json', 400],
  ['invalid-answer', 400],
  ['unauthorized', 401],
  ['forbidden', 403],
  ['not-found', 404],
  ['run-not-found', 404],
  ['unknown-question', 404],
  ['method-not-allowed', 405],
  ['already-answered', 409],
  ['run-ended', 409],
  ['thread-busy', 409],
  ['limit-exceeded', 413],
  ['unsupported-media-type', 415],
  ['too-many-runs', 429],
  ['too-many-streams', 429],
]);

export const statusOfError = (code: string): number | undefined => STATUSES.get(code);

/** Any other error is the server's. It is logged, and the caller is told only its kind. */
export function errorResponse(error: unknown): Response {
  const { code, message } = error instanceof SignalboxError ? error : { code: '', message: '' };
  const status = STATUSES.get(code);
  if (status) return respond(status, code, message);
  logFailure(error);
  if (code === 'team-changed') return respond(409, code, 'The team has changed, and cannot finish this run.');
  if (code === 'store-failed') return respond(503, code, 'The store failed. Try again later.');
  return respond(500, 'server-failed', "The server failed. The server's log has the cause.");
}

export function logFailure(error: unknown): void {
  console.error('xstate-signalbox/server: a request failed.', error);
}

function respond(status: number, code: string, message: string): Response {
  const headers = { 'cache-control': 'no-store', ...(status === 429 && { 'retry-after': '1' }) };
  return Response.json({ code, message }, { status, headers });
}
