import { existsSync } from 'node:fs';
import { readFile } from 'node:fs/promises';
import { plainText, type Reply } from '../serve-loopback.js';

/** Where the built page is from this file: in the package, and in a clone that runs its sources. */
const FOLDERS = ['../page/', '../../dist/inspector/page/'].map((path) => new URL(path, import.meta.url));

const FILES = new Map([
  ['/', { name: 'index.html', type: 'text/html' }],
  ['/page.js', { name: 'page.js', type: 'text/javascript' }],
  ['/page.css', { name: 'page.css', type: 'text/css' }],
]);

const ALLOW = "script-src 'self'; style-src 'self'; connect-src 'self'; img-src data:";

export async function servePage({ pathname, searchParams }: URL): Promise<Reply> {
  const file = FILES.get(pathname);
  if (!file) return plainText(404, 'There is nothing at this address.');
  const folder = FOLDERS.find((candidate) => existsSync(new URL('page.js', candidate)));
  if (!folder) return plainText(503, 'The viewer’s page is not built. Run "npm run build", then reload.');

  const body = await readFile(new URL(file.name, folder), 'utf8');
  if (pathname !== '/') return { type: file.type, body };
  // The token is in each address. A cookie would also be sent to every other server on this host.
  const signed = body.replace(
    /"\.\/page\.(?:js|css)/g,
    (link) => `${link}?token=${searchParams.get('token')}`,
  );
  return { type: file.type, body: signed, allow: ALLOW };
}
