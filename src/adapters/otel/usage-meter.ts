import type { Attributes, Context, Span } from '@opentelemetry/api';
import { isRecord } from '../../values/json.js';
import { addUsage, NO_USAGE, type Usage } from '../../values/usage.js';
import type { Api } from './load-api.js';

const INPUT_TOKENS = 'gen_ai.usage.input_tokens';
const OUTPUT_TOKENS = 'gen_ai.usage.output_tokens';

/**
 * What one function has spent and no span inside it reports. A model client may or may not record its own
 * spans with usage. Either way, a backend that adds up a trace must count each token once.
 */
export class UsageMeter {
  readonly #api: Api;
  readonly #inner = new Set<Span>();
  #spent = NO_USAGE;

  constructor(api: Api) {
    this.#api = api;
  }

  add(usage: Usage): void {
    this.#spent = addUsage(this.#spent, usage);
  }

  /** The same context, which also notes each span that is made active under it. A span cannot list its children. */
  watch(context: Context): Context {
    return {
      getValue: (key) => context.getValue(key),
      deleteValue: (key) => this.watch(context.deleteValue(key)),
      setValue: (key, value) => {
        const derived = context.setValue(key, value);
        const span = this.#api.trace.getSpan(derived);
        if (span && span === value) this.#inner.add(span);
        return this.watch(derived);
      },
    };
  }

  get attributes(): Attributes {
    const rest = (spent: number, attribute: string) => {
      let left = spent;
      for (const span of this.#inner) left -= amountOn(span, attribute);
      return left > 0 ? left : undefined;
    };
    return {
      [INPUT_TOKENS]: rest(this.#spent.inputTokens, INPUT_TOKENS),
      [OUTPUT_TOKENS]: rest(this.#spent.outputTokens, OUTPUT_TOKENS),
      'signalbox.cost': this.#spent.cost || undefined,
    };
  }
}

/** The SDK's spans are `ReadableSpan`s, which have `attributes`. Any other span counts as reporting nothing. */
function amountOn(span: Span, attribute: string): number {
  const amount = 'attributes' in span && isRecord(span.attributes) ? span.attributes[attribute] : undefined;
  return typeof amount === 'number' && amount > 0 ? amount : 0;
}
