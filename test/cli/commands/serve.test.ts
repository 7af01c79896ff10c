import { once } from 'node:events';
import { request } from 'node:http';
import { json } from 'node:stream/consumers';
import { expect, test } from 'vitest';
import { httpTeam } from 'xstate-signalbox/client';
import { TICKET } from '../../teams.js';
import { project, teamFile } from '../project.js';

const TOKEN = 'a-token-for-this-test';
const ASKING = teamFile(`{ db: ({ ask }) => ask('go', { text: 'Drop it?' }) }`);

/** Its step begins, and then goes on until the file `go` exists. */
const SLOW = teamFile(`{
  db: async ({ step }) => {
    await step('migrate', async () => {
      appendFileSync('steps', 'begun;');
      console.log('The step has begun');
      while (!existsSync('go')) await new Promise((done) => setTimeout(done, 20));
    });
    return existsSync('second-server') ? 'migrated' : forever();
  },
}`);

async function serve({ start }, args = [], variables = {}) {
  const server = start(['serve', 'team.ts', ...args], { variables });
  await server.until('Ctrl-C');
  const [url] = /http:\/\/127\.0\.0\.1:\d+/.exec(server.seen.stdout);
  const token = variables.SIGNALBOX_TOKEN ?? /Bearer (\w+)/.exec(server.seen.stdout)[1];
  const headers = { authorization: `Bearer ${token}` };
  return { ...server, url, headers, team: httpTeam({ url, headers }) };
}

test('whoever has the token can run the team and answer it, and the other commands see the run', async () => {
  const folder = project({ 'team.ts': ASKING });
  const { team } = await serve(folder);
  const run = await team.start(TICKET);
  const { questions } = await run.outcome();
  await run.answer(questions[0].id, 'yes');
  expect(await run.outcome()).toMatchObject({ status: 'completed', output: { db: 'yes' }, results: [] });
  expect(await folder.json('runs')).toMatchObject([{ runId: run.runId, scope: 'local' }]);
});

test('--inspect shows results, --scope names the scope, and a chosen token is not printed', async () => {
  const folder = project({ 'team.ts': teamFile(`{ db: () => 'safe' }`) });
  const { team, seen } = await serve(folder, ['--inspect', '--scope', 'acme'], { SIGNALBOX_TOKEN: TOKEN });
  expect((await (await team.start(TICKET)).outcome()).results).toMatchObject([{ output: 'safe' }]);
  expect(await folder.json('runs')).toMatchObject([{ scope: 'acme' }]);
  expect(seen.stdout).not.toContain(TOKEN);
});

test('a wrong token, host or origin is refused, and starts nothing', async () => {
  const folder = project({ 'team.ts': ASKING });
  const { url, headers } = await serve(folder);
  const post = async (given) => {
    const sent = request(`${url}/runs`, {
      method: 'POST',
      headers: { 'content-type': 'application/json', ...given },
    });
    const [response] = await once(sent.end(JSON.stringify({ task: TICKET })), 'response');
    return [response.statusCode, (await json(response)).code];
  };
  expect(await post({})).toEqual([401, 'unauthorized']);
  expect(await post({ authorization: `Bearer ${'0'.repeat(48)}` })).toEqual([401, 'unauthorized']);
  expect(await post({ ...headers, host: 'shop.test' })).toEqual([403, 'forbidden']);
  expect(await post({ ...headers, origin: 'http://shop.test' })).toEqual([403, 'forbidden']);
  expect(await folder.json('runs')).toEqual([]);
  expect(await post({ ...headers, origin: url })).toEqual([202, undefined]);
});

test('on SIGTERM a step that has begun finishes, and the next server ends the run without repeating it', async () => {
  const folder = project({ 'team.ts': SLOW });
  const first = await serve(folder);
  const { runId } = await first.team.start(TICKET);
  await first.until('The step has begun');
  const reading = await fetch(`${first.url}/runs/${runId}/events`, { headers: first.headers });
  first.child.kill('SIGTERM');
  await first.until('Stopping');
  folder.write('go', '');
  expect(await first.ended).toMatchObject({ code: 0, stderr: '' });
  expect(await reading.text().catch(() => 'cut off')).not.toContain(': end');

  folder.write('second-server', '');
  const { team } = await serve(folder);
  expect(await team.attach(runId).outcome()).toMatchObject({
    status: 'completed',
    output: { db: 'migrated' },
  });
  expect(folder.read('steps')).toBe('begun;');
});

test('a wrong call, or a port in use, is named', async () => {
  const folder = project({ 'team.ts': ASKING });
  const failure = (code, text) => ({ code, stderr: expect.stringContaining(text) });
  expect(await folder.signalbox('serve')).toMatchObject(failure(2, 'Name a team file'));
  expect(await folder.signalbox('serve', 'team.ts', '--port', '70000')).toMatchObject(failure(2, '--port'));
  const weak = folder.start(['serve', 'team.ts'], { variables: { SIGNALBOX_TOKEN: 'short' } });
  expect(await weak.ended).toMatchObject(failure(2, 'SIGNALBOX_TOKEN'));
  const { port } = new URL((await serve(folder)).url);
  expect(await folder.signalbox('serve', 'team.ts', '--port', port)).toMatchObject(failure(1, 'in use'));
});
