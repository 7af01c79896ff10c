import { readFileSync } from 'node:fs';
import type { ClusterOptions } from '../../adapters/temporal/cluster-options.js';
import { type FlagValues, usageError } from '../command.js';

/** The flags and the variables have the names that Temporal's own command gives them. */
export const credentialFlags = {
  'api-key': { value: 'KEY', help: 'A Temporal API key, which turns TLS on (default: TEMPORAL_API_KEY)' },
  tls: { help: 'Connect to Temporal with TLS (default: TEMPORAL_TLS)' },
  'tls-ca-path': { value: 'PATH', help: "The certificate of the server's authority, as PEM" },
  'tls-cert-path': { value: 'PATH', help: "The client's certificate, as PEM" },
  'tls-key-path': { value: 'PATH', help: "The client's private key, as PEM" },
  'tls-server-name': { value: 'NAME', help: "The name that the server's certificate must have" },
} as const;

type CredentialFlags = FlagValues<typeof credentialFlags>;

export type Credentials = Pick<ClusterOptions, 'tls' | 'apiKey'>;

/** Each has a variable that ends in `_PATH`, and one that ends in `_DATA`. */
const PEM_VARIABLES = {
  'tls-ca-path': 'TEMPORAL_TLS_SERVER_CA_CERT',
  'tls-cert-path': 'TEMPORAL_TLS_CLIENT_CERT',
  'tls-key-path': 'TEMPORAL_TLS_CLIENT_KEY',
} as const;

const PEM_START = '-----BEGIN ';

/** How to connect to Temporal. A flag beats its variable, and an empty variable counts as not set. */
export function readCredentials(flags: CredentialFlags, env = process.env): Credentials {
  return { apiKey: readApiKey(flags, env), tls: readTls(flags, env) };
}

function readApiKey(flags: CredentialFlags, env: NodeJS.ProcessEnv): string | undefined {
  const key = (flags['api-key'] ?? env.TEMPORAL_API_KEY)?.trim();
  // gRPC refuses such a key too, but its error quotes the key.
  if (key && /[^!-~]/.test(key)) {
    const source = flags['api-key'] ? '--api-key' : 'TEMPORAL_API_KEY';
    throw usageError(`${source} has a space, a line break or a character that is not ASCII.`);
  }
  return key || undefined;
}

function readTls(flags: CredentialFlags, env: NodeJS.ProcessEnv): Credentials['tls'] {
  const hasFlag = Object.entries(flags).some(([name, value]) => name.startsWith('tls') && value);
  const isOn = hasFlag || readSwitch(env.TEMPORAL_TLS);
  if (isOn === false) return false;

  const serverNameOverride = flags['tls-server-name'] ?? (env.TEMPORAL_TLS_SERVER_NAME || undefined);
  const serverRootCACertificate = readPem('tls-ca-path', flags, env);
  const crt = readPem('tls-cert-path', flags, env);
  const key = readPem('tls-key-path', flags, env);
  if (!crt !== !key) {
    const missing = crt ? 'tls-key-path' : 'tls-cert-path';
    throw usageError(
      `A client certificate and its key go together. Give --${missing} or ${PEM_VARIABLES[missing]}_PATH too.`,
    );
  }
  if (!serverNameOverride && !serverRootCACertificate && !crt) return isOn;
  return { serverNameOverride, serverRootCACertificate, clientCertPair: crt && key && { crt, key } };
}

function readSwitch(text: string | undefined): boolean | undefined {
  if (!text) return undefined;
  if (/^(true|1|false|0)$/i.test(text)) return /^(true|1)$/i.test(text);
  throw usageError(`TEMPORAL_TLS must be true or false, not "${text}".`);
}

function readPem(
  flag: keyof typeof PEM_VARIABLES,
  flags: CredentialFlags,
  env: NodeJS.ProcessEnv,
): Buffer | undefined {
  const [pathName, dataName] = [`${PEM_VARIABLES[flag]}_PATH`, `${PEM_VARIABLES[flag]}_DATA`];
  const [given, path, data] = [flags[flag], env[pathName], env[dataName]];
  if (given) return readPemFile(`--${flag}`, given);
  if (path && data) throw usageError(`Set ${pathName} or ${dataName}, not both.`);
  if (path) return readPemFile(pathName, path);
  return data ? requirePem(dataName, Buffer.from(data)) : undefined;
}

function readPemFile(source: string, path: string): Buffer {
  // The errors below quote the path, so it must not be a private key that was given in place of one.
  if (path.includes(PEM_START)) throw usageError(`${source} takes the path of a file, not its content.`);
  let content: Buffer;
  try {
    content = readFileSync(path);
  } catch (error) {
    throw usageError(`${source} could not be read: ${(error as Error).message}`, error);
  }
  return requirePem(`${source} (${path})`, content);
}

function requirePem(source: string, content: Buffer): Buffer {
  if (content.includes(PEM_START)) return content;
  throw usageError(`${source} is not in the PEM format, which starts with "${PEM_START.trim()}".`);
}
