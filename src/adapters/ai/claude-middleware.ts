import type { JSONSchema7, LanguageModelMiddleware } from 'ai';

type CallOptions = Parameters<NonNullable<LanguageModelMiddleware['transformParams']>>[0]['params'];
type Message = CallOptions['prompt'][number];

/** Which parts of a prompt later calls will send again. The system prompt always is one. */
export interface CachePlan {
  /** The lengths of those beginnings of the first user message. */
  prefixes: number[];
  /** The next call will send the whole conversation and more. */
  conversation: boolean;
}

/** The gateway and OpenRouter read the `anthropic` options too. */
const CACHE_MARK = {
  anthropic: { cacheControl: { type: 'ephemeral' } },
  bedrock: { cachePoint: { type: 'default' } },
};

/** Claude ignores a mark within about the first 1,024 tokens. */
const MIN_CACHED_CHARS = 3072;

/** For all the strict schemas of one request together. */
const MAX_UNIONS = 16;
const MAX_OPTIONAL = 24;
const MAX_STRICT_TOOLS = 20;

export function isClaude({ provider, modelId }: { provider: string; modelId: string }): boolean {
  return /anthropic|claude/i.test(`${provider} ${modelId}`);
}

/** Claude caches a prompt only up to a mark. Other providers find a repeated beginning themselves. */
export function markForCaching({ prefixes, conversation }: CachePlan): LanguageModelMiddleware {
  return {
    specificationVersion: 'v3',
    async transformParams({ params }) {
      const turns = params.prompt.filter(({ role }) => role === 'user' || role === 'tool');
      // The turn before the last was the end of the previous request. Claude looks back only 20 blocks for it.
      const ends = conversation && isCacheable(params) ? turns.slice(-2) : [];
      const prompt = params.prompt.map((message) => {
        if (message.role === 'system' || ends.includes(message))
          return { ...message, providerOptions: { ...CACHE_MARK, ...message.providerOptions } };
        return message === turns[0] ? markPrefixes(message, prefixes) : message;
      });
      return { ...params, prompt };
    },
  };
}

function isCacheable({ prompt, tools = [] }: CallOptions): boolean {
  let chars = 0;
  for (const part of [...tools, ...prompt]) {
    chars += JSON.stringify(part).length;
    if (chars >= MIN_CACHED_CHARS) return true;
  }
  return false;
}

function markPrefixes(message: Message, prefixes: number[]): Message {
  if (message.role !== 'user' || prefixes.length === 0) return message;
  const [first, ...others] = message.content;
  if (first?.type !== 'text') return message;
  const marked = prefixes.map((end, index) => ({
    ...first,
    text: first.text.slice(prefixes[index - 1] ?? 0, end),
    providerOptions: CACHE_MARK,
  }));
  const rest = { ...first, text: first.text.slice(prefixes.at(-1)) };
  return { ...message, content: [...[...marked, rest].filter(({ text }) => text.trim()), ...others] };
}

/**
 * A portable schema has a union with `null` for each optional field, and Claude allows few unions. So in a
 * response schema the rest become optional fields again, and tools past the limit are sent without `strict`.
 * Each reply is still checked against the user's own schema.
 */
export const fitSchemaLimits: LanguageModelMiddleware = {
  specificationVersion: 'v3',
  async transformParams({ params }) {
    const { responseFormat: format } = params;
    if (format?.type === 'json' && format.schema)
      return { ...params, responseFormat: { ...format, schema: withFewerUnions(format.schema) } };

    const strict = { tools: 0, unions: 0 };
    const tools = params.tools?.map((tool) => {
      if (tool.type !== 'function' || !tool.strict) return tool;
      const unions = strict.unions + countUnions(tool.inputSchema);
      if (unions > MAX_UNIONS || strict.tools === MAX_STRICT_TOOLS) return { ...tool, strict: undefined };
      strict.unions = unions;
      strict.tools++;
      return tool;
    });
    return { ...params, tools };
  },
};

function withFewerUnions(root: JSONSchema7): JSONSchema7 {
  let excess = Math.min(countUnions(root) - MAX_UNIONS, MAX_OPTIONAL);
  if (excess <= 0) return root;
  const copy = structuredClone(root);
  for (const node of nodesOf(copy)) {
    const { properties = {} } = node;
    for (const [name, field] of Object.entries(properties)) {
      const { anyOf = [], ...notes } = field as JSONSchema7;
      const [value, ...others] = (anyOf as JSONSchema7[]).filter(({ type }) => type !== 'null');
      if (excess === 0 || anyOf.length !== 2 || !value || others.length > 0) continue;
      properties[name] = { ...value, ...notes };
      node.required = node.required?.filter((other) => other !== name);
      excess--;
    }
  }
  return copy;
}

function countUnions(root: JSONSchema7): number {
  return Array.from(nodesOf(root)).filter(({ anyOf }) => anyOf).length;
}

/** Walks a portable schema. It reads a node's children after the caller has seen the node and changed them. */
function* nodesOf(node: JSONSchema7): Generator<JSONSchema7> {
  yield node;
  const children = [Object.values(node.properties ?? {}), node.anyOf ?? [], node.items ?? []].flat();
  for (const child of children) if (typeof child === 'object') yield* nodesOf(child);
}
