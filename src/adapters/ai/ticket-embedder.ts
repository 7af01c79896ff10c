import type { EmbeddingModel } from 'ai';
import { clearRealTimeout, setRealTimeout } from '../../runtime/event-loop.js';
import { SignalboxError, toReason } from '../../values/error.js';
import { countDimensions } from './check-embeddings.js';
import { loadSdk } from './load-sdk.js';
import { warn } from './warn.js';

/** A task names its subject early, and many models read no more than about this. */
const EMBEDDED_CHARACTERS = 2000;
/** A run embeds its ticket to recall. The vector is kept so that closing the run needs no second call. */
const KEPT_VECTORS = 256;

/** Texts about nothing in common. Models differ widely in how similar they find unrelated texts, and these show it. */
const REFERENCES = [
  'The glacier retreated during the last ice age',
  'Fold the egg whites gently into the batter',
  'A cello has four strings and a bow',
  'Renew my library card before Saturday',
  'Otters hold hands while they sleep',
];

/** The vectors of one model. */
export interface Space {
  /** The model's name and its number of dimensions. Vectors with different names cannot be compared. */
  name: string;
  references: number[][];
}

/** Calls an embedding model with a time limit. Each method gives `undefined` if the model fails. */
export class TicketEmbedder {
  readonly #model: EmbeddingModel;
  readonly #name: string;
  readonly #timeoutMs: number;
  readonly #kept = new Map<string, number[]>();
  #space: Space | undefined;
  #hasWarned = false;
  /** Whether the last failure was a call that ran out of time. */
  hasTimedOut = false;

  constructor(model: EmbeddingModel, timeoutMs: number) {
    this.#model = model;
    this.#name = typeof model === 'string' ? model : `${model.provider}/${model.modelId}`;
    this.#timeoutMs = timeoutMs;
  }

  async space(): Promise<Space | undefined> {
    if (this.#space) return this.#space;
    const references = await this.#call(REFERENCES);
    this.#space = references && { name: `${this.#name}/${references[0]?.length}`, references };
    return this.#space;
  }

  /** Embeds a ticket that is about to be run. */
  async embedQuery(ticket: string): Promise<{ vector: number[]; space: Space } | undefined> {
    const text = toText(ticket);
    const [vector] = (await this.#call([text])) ?? [];
    const space = vector && (await this.space());
    if (!space || space.references[0]?.length !== vector.length) return undefined;
    this.#kept.set(text, vector);
    for (const oldest of this.#kept.keys()) {
      if (this.#kept.size <= KEPT_VECTORS) break;
      this.#kept.delete(oldest);
    }
    return { vector, space };
  }

  /** Embeds stored tickets, in at most one call. */
  async embedStored(tickets: string[], space: Space): Promise<number[][] | undefined> {
    const texts = tickets.map(toText);
    const kept = texts.map((text) => this.#kept.get(text));
    const vectors = kept.every((vector) => vector !== undefined) ? kept : await this.#call(texts);
    return space.name === this.#space?.name ? vectors : undefined;
  }

  /** Drops the texts that are kept in this process. */
  forget(): void {
    this.#kept.clear();
  }

  async #call(values: string[]): Promise<number[][] | undefined> {
    const { embedMany } = await loadSdk();
    const controller = new AbortController();
    const { signal: abortSignal } = controller;
    const timer = setRealTimeout(() => controller.abort(), this.#timeoutMs);
    // A model may ignore the signal, so the wait ends without it.
    const timeout = new Promise<never>((_resolve, reject) => {
      abortSignal.addEventListener('abort', () =>
        reject(new SignalboxError('timeout', `It gave no answer within timeoutMs (${this.#timeoutMs}).`)),
      );
    });
    try {
      const call = embedMany({ model: this.#model, values, abortSignal, maxRetries: 0 });
      const { embeddings } = await Promise.race([timeout, call]);
      this.#checkDimensions(countDimensions(embeddings, values.length));
      this.#hasWarned = false;
      return embeddings;
    } catch (error) {
      this.hasTimedOut = abortSignal.aborted;
      const { message } = toReason(error, 'failed');
      if (!this.#hasWarned)
        warn(`The embedding model ${this.#name} failed, so recall goes by words. ${message}`);
      this.#hasWarned = true;
      return undefined;
    } finally {
      clearRealTimeout(timer);
    }
  }

  /** A server may put another model behind the same name. */
  #checkDimensions(dimensions: number): void {
    if (!this.#space || this.#space.references[0]?.length === dimensions) return;
    this.#space = undefined;
    this.forget();
  }
}

/** A cut must not leave half of a surrogate pair, which providers refuse. */
const toText = (ticket: string) =>
  ticket
    .trim()
    .slice(0, EMBEDDED_CHARACTERS)
    .replace(/\p{Surrogate}/gu, '');
