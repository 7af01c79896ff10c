import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtemp, rm } from 'node:fs/promises';
import { createServer } from 'node:net';
import { tmpdir } from 'node:os';
import { delimiter, join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { fileURLToPath } from 'node:url';
import { writeTinyModel } from './write-tiny-model.js';

const TOOLS = fileURLToPath(new URL('../../.tools/bin', import.meta.url));
const INSTALL = "micromamba create -y -p .tools -c conda-forge 'llama.cpp=*=cpu*'";
const FLAGS =
  '--host 127.0.0.1 --threads 1 --parallel 1 --ctx-size 16384 --n-predict 4096 --jinja --chat-template chatml --temp 1 --top-k 0 --top-p 1 --min-p 0';

/** Starts `llama-server`, from PATH or .tools/bin, on a tiny model. */
export async function startLlama() {
  const folder = await mkdtemp(join(tmpdir(), 'signalbox-llama-'));
  const file = join(folder, 'tiny.gguf');
  await writeTinyModel(file);
  const port = await findFreePort();
  const server = spawn('llama-server', ['--model', file, '--port', String(port), ...FLAGS.split(' ')], {
    env: { ...process.env, PATH: [process.env.PATH, TOOLS].join(delimiter) },
    stdio: ['ignore', 'ignore', 'pipe'],
  });
  let log = '';
  server.stderr.on('data', (chunk) => {
    log = (log + chunk).slice(-4000);
  });
  const closed = new Promise((resolve) => server.on('close', resolve));
  const stop = async () => {
    server.kill();
    await closed;
    await rm(folder, { recursive: true });
  };

  try {
    await once(server, 'spawn');
    while (!(await fetch(`http://127.0.0.1:${port}/health`).catch(() => undefined))?.ok) {
      if (server.exitCode !== null || server.signalCode) throw new Error(log);
      await sleep(100);
    }
  } catch (cause) {
    await stop();
    throw new Error(`llama-server did not start. To install it: ${INSTALL}`, { cause });
  }
  return { baseURL: `http://127.0.0.1:${port}/v1`, stop };
}

export async function findFreePort() {
  const probe = createServer().listen(0, '127.0.0.1');
  await once(probe, 'listening');
  const { port } = probe.address();
  await once(probe.close(), 'close');
  return port;
}
