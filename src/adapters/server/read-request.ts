import type * as z from 'zod/mini';
import { requireShape } from '../../values/check-shape.js';
import { SignalboxError } from '../../values/error.js';

/** Counts the bytes as they come, because a request need not state its length. */
export async function readJson(
  { headers, body }: Pick<Request, 'headers' | 'body'>,
  maxBytes: number,
): Promise<unknown> {
  // Another site's page can post a form with the user's cookies, but it cannot post JSON without permission.
  if (!/^application\/json\s*(;|$)/i.test(headers.get('content-type') ?? ''))
    throw new SignalboxError('unsupported-media-type', 'A POST must have the Content-Type application/json.');
  const tooLarge = () =>
    new SignalboxError('limit-exceeded', `The body is past its limit of ${maxBytes} bytes.`);
  if (Number(headers.get('content-length')) > maxBytes) throw tooLarge();
  let bytes = 0;
  const counter = new TransformStream<Uint8Array, Uint8Array>({
    transform(piece, controller) {
      bytes += piece.length;
      if (bytes > maxBytes) throw tooLarge();
      controller.enqueue(piece);
    },
  });
  // Cancelling the body would close the connection before the refusal is sent.
  return new Response(body?.pipeThrough(counter, { preventCancel: true })).json().catch(() => {
    throw bytes > maxBytes
      ? tooLarge()
      : new SignalboxError('invalid-request', 'The body is not valid JSON.');
  });
}

export function readPart<T>(schema: z.ZodMiniType<T>, value: unknown, name = 'request'): T {
  return requireShape(schema, value, name, 'invalid-request');
}
