import { execFile, spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdir, mkdtemp, readFile, rm, writeFile } from 'node:fs/promises';
import { availableParallelism, homedir } from 'node:os';
import { delimiter, join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { fileURLToPath } from 'node:url';
import { promisify } from 'node:util';
import { findFreePort } from '../llama/start-llama.js';

const REPOSITORY = 'HuggingFaceTB/SmolLM2-1.7B-Instruct';
const FILES = ['config.json', 'tokenizer.json', 'tokenizer_config.json', 'model.safetensors'];
const WEIGHTS = 'smollm2-1.7b-weights';
const MODEL = 'smollm2-1.7b';

const CACHE = join(process.env.XDG_CACHE_HOME ?? join(homedir(), '.cache'), 'signalbox', 'ollama');
const TOOLS = fileURLToPath(new URL('../../.tools/ollama/bin', import.meta.url));
const INSTALL = "micromamba create -y -p .tools/ollama -c conda-forge 'ollama=*=cpu*'";

/**
 * Starts Ollama, from PATH or .tools/ollama/bin, on a trained instruction model. The first start downloads 3.4 GB, and
 * leaves 8 GB in the user's cache folder. MODEL_THREADS sets the number of threads.
 */
export async function startOllama() {
  await mkdir(CACHE, { recursive: true });
  const origin = `http://127.0.0.1:${await findFreePort()}`;
  const env = {
    ...process.env,
    PATH: [process.env.PATH, TOOLS].join(delimiter),
    HOME: CACHE,
    OLLAMA_MODELS: join(CACHE, 'models'),
    OLLAMA_HOST: origin,
    OLLAMA_NO_CLOUD: '1',
  };
  const server = spawn('ollama', ['serve'], { env, stdio: ['ignore', 'ignore', 'pipe'] });
  let log = '';
  server.stderr.on('data', (chunk) => {
    log = (log + chunk).slice(-4000);
  });
  const closed = new Promise((resolve) => server.on('close', resolve));
  const stop = async () => {
    server.kill();
    await closed;
  };

  try {
    await once(server, 'spawn').catch((cause) => {
      throw new Error(`Ollama did not start. To install it: ${INSTALL}`, { cause });
    });
    while (!(await fetch(origin).catch(() => undefined))?.ok) {
      if (server.exitCode !== null || server.signalCode) throw new Error(log);
      await sleep(100);
    }
    if (!(await post(`${origin}/api/show`, { model: WEIGHTS })).ok) await importWeights(env);
    await createModel(origin);
  } catch (error) {
    await stop();
    throw error;
  }
  return { baseURL: `${origin}/v1`, name: MODEL, stop };
}

const post = (url: string, body: object) => fetch(url, { method: 'POST', body: JSON.stringify(body) });

async function importWeights(env: NodeJS.ProcessEnv) {
  const folder = await mkdtemp(join(CACHE, 'download-'));
  try {
    for (const file of FILES) {
      const response = await fetch(`https://huggingface.co/${REPOSITORY}/resolve/main/${file}`);
      if (!response.ok) throw new Error(`Downloading ${file} of ${REPOSITORY} gave HTTP ${response.status}.`);
      await writeFile(join(folder, file), response.body);
    }
    await writeFile(join(folder, 'Modelfile'), 'FROM .');
    const options = { cwd: folder, env, maxBuffer: Number.POSITIVE_INFINITY };
    await promisify(execFile)('ollama', ['create', WEIGHTS, '--quantize', 'q8_0'], options);
  } finally {
    await rm(folder, { recursive: true });
  }
}

/** The model was trained to call tools, but the chat template that comes with it leaves them out. */
async function createModel(origin: string) {
  const response = await post(`${origin}/api/create`, {
    model: MODEL,
    from: WEIGHTS,
    template: await readFile(new URL('chat-template.txt', import.meta.url), 'utf8'),
    parameters: {
      num_ctx: 4096,
      num_thread: Number(process.env.MODEL_THREADS ?? Math.min(availableParallelism(), 4)),
    },
    stream: false,
  });
  if (!response.ok) throw new Error(await response.text());
}
