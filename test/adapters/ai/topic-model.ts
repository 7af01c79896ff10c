const TOPICS = [/charge|payment|billing/i, /parcel|package/i, /password|login/i];

/**
 * An embedding model with one dimension for each topic, and one for all other texts. `shared` is a further dimension
 * that every text has, which makes all of them similar.
 */
export function topicModel({ modelId = 'topics', topics = TOPICS, shared = 0 } = {}) {
  const calls: string[][] = [];
  const embed = (text) => {
    const found = topics.map((topic) => Number(topic.test(text)));
    return [...found, Number(!found.includes(1)), shared];
  };
  return {
    specificationVersion: 'v3',
    provider: 'test',
    modelId,
    maxEmbeddingsPerCall: 100,
    supportsParallelCalls: true,
    calls,
    async doEmbed({ values }) {
      calls.push(values);
      return { embeddings: values.map(embed), warnings: [] };
    },
  };
}
