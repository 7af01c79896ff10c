import type { HonoRequest } from 'hono';
import type * as z from 'zod/mini';
import { requireShape } from '../../values/check-shape.js';
import { SignalboxError } from '../../values/error.js';

export async function readBody<T>(request: HonoRequest, schema: z.ZodMiniType<T>): Promise<T> {
  const body: unknown = await request.json().catch(() => {
    throw new SignalboxError('invalid-request', 'The body is not valid JSON.');
  });
  return requireShape(schema, body, 'request', 'invalid-request');
}
