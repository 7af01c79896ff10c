import type { RunEvent } from '../../machines/run-event.js';
import type { RunHandle } from '../../runtime/handles/run-handle.js';
import { logFailure } from './error-response.js';

/** How far the stream may get ahead of its reader. */
const MAX_QUEUED_BYTES = 256 * 1024;
/** Proxies close a silent connection, and a reader that has gone is noticed only by a write. */
const HEARTBEAT_MS = 15_000;

const encoder = new TextEncoder();

/** Turns a run's events into the text of server-sent events. */
export interface StreamFormat {
  headers?: Record<string, string>;
  start(): Promise<string>;
  event(event: RunEvent): Promise<string>;
  /** The run has ended or waits. */
  end(): Promise<string>;
  /** The reader has taken everything, including the text of `end`. */
  onEndTaken?(): void;
  /** The run cannot be read any more. */
  failure(): string;
}

interface Reading {
  run: RunHandle;
  after: number;
  format: StreamFormat;
  request: Request;
  onClose(): void;
}

/**
 * Streams a run's events at the reader's pace. A handle buffers the events that its follower has not taken. So when
 * the reader falls behind, the stream stops following, and later catches up from the store.
 */
export function streamRun({ run, after, format, request, onClose }: Reading): Response {
  const closing = new AbortController();
  let cursor = after;
  let hasStarted = false;
  let hasEnded = false;
  let onDisconnect = (): void => {};

  function release(): void {
    closing.abort();
    request.signal.removeEventListener('abort', onDisconnect);
    onClose();
  }

  function close(controller: ReadableStreamDefaultController): void {
    if (closing.signal.aborted) return;
    release();
    controller.close();
  }

  /** With a high-water mark of 0, this is called only when the reader has taken everything and asks for more. */
  async function pull(controller: ReadableStreamDefaultController<Uint8Array>): Promise<void> {
    if (hasEnded) {
      format.onEndTaken?.();
      return close(controller);
    }
    const queuedBytes = () => -(controller.desiredSize ?? 0);
    const write = (text: string) => {
      if (text && !closing.signal.aborted) controller.enqueue(encoder.encode(text));
    };
    const heartbeat = setInterval(() => queuedBytes() === 0 && write(':\n\n'), HEARTBEAT_MS);
    try {
      if (!hasStarted) write(await format.start());
      hasStarted = true;
      for await (const event of run.events({ after: cursor, abortSignal: closing.signal })) {
        write(await format.event(event));
        cursor = event.seq;
        if (queuedBytes() > MAX_QUEUED_BYTES) return;
      }
      if (!closing.signal.aborted) write(await format.end());
      hasEnded = true;
    } catch (error) {
      logFailure(error);
      write(format.failure());
      close(controller);
    } finally {
      clearInterval(heartbeat);
    }
  }

  const body = new ReadableStream<Uint8Array>(
    {
      start(controller) {
        onDisconnect = () => close(controller);
        if (request.signal.aborted) onDisconnect();
        else request.signal.addEventListener('abort', onDisconnect);
      },
      pull,
      cancel: release,
    },
    new ByteLengthQueuingStrategy({ highWaterMark: 0 }),
  );
  return new Response(body, {
    headers: {
      'content-type': 'text/event-stream',
      'cache-control': 'no-store, no-transform',
      'x-accel-buffering': 'no',
      ...format.headers,
    },
  });
}
