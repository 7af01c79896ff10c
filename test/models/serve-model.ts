/** Serves the trained model of these tests until Ctrl-C, for bench/quality.ts or a starter's `--base-url`. */
import { startOllama } from './start-ollama.js';

const { baseURL, name, stop } = await startOllama();
process.on('SIGINT', stop).on('SIGTERM', stop);
console.log(`${name} is at ${baseURL}`);
