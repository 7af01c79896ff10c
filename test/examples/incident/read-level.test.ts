import { expect, test } from 'vitest';
import { readLogs } from '../../../examples/incident/read-logs.js';

const TIME = '2025-03-14T09:30:00Z';
const PATH = '/error/ERROR/failed?status=500&level=fatal&service=db';
const read = (log) => readLogs({ 'web.log': log }).entries;

test.each([
  [
    'nginx',
    (status) =>
      `10.0.0.1 - - [14/Mar/2025:09:30:00 +0000] "GET ${PATH} HTTP/1.1" ${status} 500 "-" "Error bot"`,
  ],
  ['Express', (status) => `${TIME} GET ${PATH} ${status} 500 ms`],
  ['Gin', (status) => `[GIN] ${TIME} | ${status} | 2ms | 10.0.0.1 | GET "${PATH}"`],
  [
    'HAProxy',
    (status) => `${TIME} in out/a 1/0/3/9/13 ${status} 500 - - ---- 1/1/1/1/0 0/0 "GET ${PATH} HTTP/1.1"`,
  ],
  [
    'AWS',
    (status) => `http ${TIME} lb 0.1 0.1 0.1 ${status} - 34 500 "GET http://shop:80${PATH} HTTP/1.1" "curl"`,
  ],
  ['IIS', (status) => `${TIME} 10.0.0.1 GET ${PATH} - 80 - 10.0.0.2 curl - ${status} 0 0 500`],
  ['logfmt', (status) => `time=${TIME} method=GET path=${PATH} status=${status}`],
  ['JSON', (status) => JSON.stringify({ time: TIME, url: PATH, response_code: status })],
  ['CSV', (status) => `Timestamp,Method,StatusCode,Path\n${TIME},GET,${status},${PATH}`],
])('an access log from %s is read by its status', (_format, write) => {
  expect([200, 404, 503].flatMap((status) => read(write(status)))).toMatchObject(
    ['info', 'warn', 'error'].map((level) => ({ service: 'web', level })),
  );
});

test.each(['503.0', '5.03E+02', '５０３', '503 Service Unavailable'])(
  'the status %s is a failure',
  (status) => {
    expect(read(`time,path,status\n${TIME},/cart,${status}`)).toMatchObject([{ level: 'error' }]);
  },
);

test('a Markdown fence around a log is no part of a message', () => {
  expect(read(`\`\`\`log\n${TIME} GET /cart 200\n\`\`\``)).toMatchObject([{ message: 'GET /cart 200' }]);
});

test('a stated error counts whatever the status', () => {
  expect(read(`${TIME} ERROR bad signature status=200`)).toMatchObject([{ level: 'error' }]);
});

test('a table of requests with no status is refused', () => {
  expect(() => read(`time,path,outcome\n${TIME},/cart,503`)).toThrow('or "status"');
});
