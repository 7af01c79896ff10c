import { expect, test } from 'vitest';
import { readCredentials } from '../../../src/cli/input/read-credentials.js';
import { project } from '../project.js';

const pem = (name) => `-----BEGIN ${name}-----\nsecret\n-----END ${name}-----\n`;

test('without flags or variables nothing is set, and an empty variable is not set', () => {
  expect(readCredentials({}, { TEMPORAL_API_KEY: '', TEMPORAL_TLS: '' })).toEqual({});
});

test('a flag beats its variable', () => {
  const env = { TEMPORAL_API_KEY: 'from-env\n', TEMPORAL_TLS: 'false' };
  expect(readCredentials({}, env)).toEqual({ apiKey: 'from-env', tls: false });
  expect(readCredentials({ 'api-key': 'given', tls: true }, env)).toEqual({ apiKey: 'given', tls: true });
});

test('certificates come from flags, from variables that name files, or from variables that hold them', () => {
  const { path } = project({ 'ca.pem': pem('CA'), 'client.pem': pem('CERTIFICATE') });
  const env = {
    TEMPORAL_TLS_CLIENT_CERT_PATH: path('client.pem'),
    TEMPORAL_TLS_CLIENT_KEY_DATA: pem('PRIVATE KEY'),
    TEMPORAL_TLS_SERVER_CA_CERT_DATA: pem('OTHER'),
    TEMPORAL_TLS_SERVER_NAME: 'temporal.test',
  };
  expect(readCredentials({ 'tls-ca-path': path('ca.pem') }, env).tls).toEqual({
    serverNameOverride: 'temporal.test',
    serverRootCACertificate: Buffer.from(pem('CA')),
    clientCertPair: { crt: Buffer.from(pem('CERTIFICATE')), key: Buffer.from(pem('PRIVATE KEY')) },
  });
});

test.each([
  [{ 'api-key': 'secret\nkey' }, {}, '--api-key has a space'],
  [{ 'tls-ca-path': 'absent.pem' }, {}, '--tls-ca-path could not be read'],
  [{ 'tls-key-path': pem('PRIVATE KEY') }, {}, '--tls-key-path takes the path of a file'],
  [{}, { TEMPORAL_TLS: 'maybe' }, 'TEMPORAL_TLS must be true or false'],
  [{}, { TEMPORAL_TLS_CLIENT_KEY_DATA: 'secret' }, 'TEMPORAL_TLS_CLIENT_KEY_DATA is not in the PEM format'],
  [{}, { TEMPORAL_TLS_CLIENT_KEY_DATA: pem('PRIVATE KEY') }, 'Give --tls-cert-path'],
  [{}, { TEMPORAL_TLS_CLIENT_KEY_DATA: 'secret', TEMPORAL_TLS_CLIENT_KEY_PATH: 'key.pem' }, 'not both'],
])('%j with %j is refused by name, and no key is quoted', (flags, env, message) => {
  expect(() => readCredentials(flags, env)).toThrow(message);
  expect(() => readCredentials(flags, env)).not.toThrow('secret');
});
