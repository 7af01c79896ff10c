import type { Payload, PayloadCodec, SerializationContext } from '@temporalio/common';
import type { RunKey } from '../../recall/knowledge.js';
import type { PayloadRepository } from '../../runtime/store/store.js';
import { getJson, putJson } from './stored-json.js';
import { runKeyOf } from './workflow-id.js';

/** Small enough that 256 calls can start in one workflow task, which gRPC caps at 4 MB. */
export const INLINE_BYTES = 8 * 1024;
const REFERENCE = 'signalboxReference';

/** Leaves a large payload in the store, with its run, and gives Temporal the keys. */
export function referenceCodec(payloads: PayloadRepository): PayloadCodec {
  async function encode(payload: Payload, run: RunKey | undefined): Promise<Payload> {
    if (!run || !payload.data || payload.data.length <= INLINE_BYTES) return payload;
    const keys = await putJson(payloads, run, payload.data);
    return {
      metadata: { ...payload.metadata, [REFERENCE]: Buffer.from('1') },
      data: Buffer.from(JSON.stringify({ run, keys })),
    };
  }

  async function decode(payload: Payload): Promise<Payload> {
    const { [REFERENCE]: isReference, ...metadata } = payload.metadata ?? {};
    if (!isReference || !payload.data) return payload;
    const { run, keys } = JSON.parse(Buffer.from(payload.data).toString());
    return { metadata, data: await getJson(payloads, run, keys) };
  }

  return {
    encode: (given, context) => Promise.all(given.map((payload) => encode(payload, ownerOf(context)))),
    decode: (given) => Promise.all(given.map(decode)),
  };
}

function ownerOf(context: SerializationContext | undefined): RunKey | undefined {
  return context && 'workflowId' in context && context.workflowId ? runKeyOf(context.workflowId) : undefined;
}
