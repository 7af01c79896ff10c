export const OLLAMA = 'http://127.0.0.1:11434/v1';

/** A model at any OpenAI-compatible address. Its packages are loaded only here, so they stay optional. */
export async function loadModel(name: string, baseURL = OLLAMA) {
  if (!/^https?:\/\//.test(baseURL)) throw new Error(`--base-url must be an address such as ${OLLAMA}.`);
  const [{ createOpenAICompatible }] = await Promise.all([
    import('@ai-sdk/openai-compatible'),
    import('ai'),
  ]).catch((cause) => {
    throw new Error('--model needs two more packages: npm install ai@6 @ai-sdk/openai-compatible@2', {
      cause,
    });
  });
  const apiKey = process.env.MODEL_API_KEY;
  return createOpenAICompatible({
    name: 'model',
    baseURL,
    apiKey,
    includeUsage: true,
    supportsStructuredOutputs: true,
  })(name);
}
