import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import { createSecureServer } from 'node:http2';
import type { AddressInfo } from 'node:net';
import { expect, onTestFinished, test } from 'vitest';
import { asking, projectWithTeam, stepping } from '../cli/live-runs.js';
import { startTemporal } from './temporal-server.js';

test('answer, steer and cancel reach runs on Temporal, and SIGTERM leaves a run to its worker', async () => {
  const server = await startTemporal();
  onTestFinished(server.stop);
  const digest = `({ task }) => task.corrections?.length ? { answer: task.corrections[0] } : { delegate: [brief('count'), brief('slow')] }`;
  const { start, hold, json, write } = projectWithTeam(`${asking}, ${stepping}`, `{ digest: ${digest} }`);
  const worker = start(['worker', 'team.ts'], { variables: { TEMPORAL_ADDRESS: server.address } });
  await worker.until('Serving');

  const [left, steered, cancelled] = await Promise.all(
    ['left', 'steered', 'cancelled'].map((runId) => hold(runId, '--temporal', server.address)),
  );
  left.child.kill('SIGTERM');
  expect(await left.ended).toMatchObject({ code: 1, stderr: expect.stringContaining('trace left --follow') });
  expect(await json('cancel', 'cancelled')).toMatchObject({ status: 'cancelled' });
  expect((await cancelled.ended).stdout).toContain('The caller cancelled the run');
  expect(await json('steer', 'steered', 'Skip it')).toMatchObject({ runId: 'steered' });
  write('go', '');
  expect(await steered.ended).toMatchObject({ code: 0, stdout: expect.stringContaining('steered: Skip it') });
  await start(['trace', 'left', '--follow']).ended;
  expect(await json('answer', 'left', 'q1=3')).toMatchObject({
    output: { count: 3, slow: 'both steps done' },
  });

  worker.child.kill('SIGTERM');
  expect((await worker.ended).code).toBe(0);
}, 600_000);

test('worker and run connect with mutual TLS and an API key, which they never print', async () => {
  const { start, path, read } = projectWithTeam(asking);
  const openssl = (words) => execFileSync('openssl', words.split(' '), { cwd: path('.'), stdio: 'ignore' });
  const request = 'req -x509 -newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -nodes';
  openssl(`${request} -subj /CN=authority -keyout ca.key -out ca.pem`);
  openssl(
    `${request} -subj /CN=temporal.test -keyout own.key -out own.pem -CA ca.pem -CAkey ca.key ` +
      '-addext subjectAltName=DNS:temporal.test -addext basicConstraints=CA:FALSE',
  );

  // This server refuses each call with gRPC's UNAUTHENTICATED, and quotes the key.
  const heard = new Set();
  const certificates = { ca: read('ca.pem'), cert: read('own.pem'), key: read('own.key') };
  const server = createSecureServer({ ...certificates, requestCert: true, rejectUnauthorized: true });
  server.on('stream', (stream, { authorization }) => {
    heard.add(authorization);
    const refusal = { 'grpc-status': '16', 'grpc-message': `refused ${authorization}` };
    stream.on('error', () => {});
    stream.respond({ 'content-type': 'application/grpc', ...refusal }, { endStream: true });
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void server.close());
  const where = ['--temporal', `127.0.0.1:${(server.address() as AddressInfo).port}`];

  const flags =
    '--api-key sk-flag --tls-ca-path ca.pem --tls-cert-path own.pem --tls-key-path own.key --tls-server-name temporal.test';
  const variables = {
    TEMPORAL_API_KEY: 'sk-variable',
    TEMPORAL_TLS_SERVER_CA_CERT_PATH: 'ca.pem',
    TEMPORAL_TLS_CLIENT_CERT_PATH: 'own.pem',
    TEMPORAL_TLS_CLIENT_KEY_DATA: read('own.key'),
    TEMPORAL_TLS_SERVER_NAME: 'temporal.test',
  };
  for (const { code, stdout, stderr } of [
    await start(['run', 'team.ts', 'Ship?', ...where, ...flags.split(' ')]).ended,
    await start(['worker', 'team.ts', ...where], { variables }).ended,
  ]) {
    expect({ code, stderr }).toEqual({ code: 1, stderr: expect.stringContaining('Could not use Temporal') });
    expect(stdout + stderr).not.toMatch(/sk-(flag|variable)/);
  }
  expect([...heard]).toEqual(['Bearer sk-flag', 'Bearer sk-variable']);
});
