import { isStreamed } from '../../../inspector/is-streamed.js';
import { line } from './style.js';

const MAX_LINE = 2000;

/** What one specialist says it is doing. A message replaces the last, and the pieces of a stream are joined. */
export class Progress {
  /** The latest message, or the line that is being streamed. */
  #current = '';
  #streaming = false;

  /** Returns the lines that are now complete. */
  add(text: string): string[] {
    this.#streaming ||= isStreamed(text);
    if (!this.#streaming) {
      this.#current = text;
      return [text];
    }
    const lines = (this.#current + text).split('\n');
    this.#current = (lines.at(-1)?.length ?? 0) > MAX_LINE ? '' : (lines.pop() ?? '');
    return lines;
  }

  /** The text that fits in one row: the start of a message, or the end of a stream. */
  tail(room: number): string {
    const text = line(this.#current);
    return this.#streaming && text.length > room
      ? `…${[...text].slice(1 - room).join('')}`
      : line(text, room);
  }

  /** The line that was left unfinished. */
  end(): string[] {
    return this.#streaming ? [this.#current] : [];
  }
}
