import { basename } from 'node:path';
import { fileURLToPath } from 'node:url';
import { build } from 'esbuild';
import { Hono } from 'hono';
import { html } from 'hono/html';
import { secureHeaders } from 'hono/secure-headers';

const page = (title: string, script: string) => html`<!doctype html>
<html lang="en">
  <meta charset="utf-8">
  <meta name="viewport" content="width=device-width, initial-scale=1, interactive-widget=resizes-content">
  <title>${title}</title>
  <link rel="icon" href="data:,">
  <link rel="stylesheet" href="/page/style.css">
  <script type="module" src="/page/${script}.js"></script>
  <div id="root"></div>
</html>`;

/** Bundles the two pages in memory, so the example needs no build step. */
export async function servePages() {
  const { outputFiles } = await build({
    absWorkingDir: fileURLToPath(new URL('page', import.meta.url)),
    entryPoints: ['chat.tsx', 'approvals.tsx', 'style.css'],
    outdir: 'out',
    write: false,
    bundle: true,
    minify: true,
    format: 'esm',
    jsx: 'automatic',
  });
  const pages = new Hono()
    .use(secureHeaders({ contentSecurityPolicy: { imgSrc: ["'self'", 'data:'] } }))
    .get('/', (c) => c.html(page('Support · Hearth & Home', 'chat')))
    .get('/approvals', (c) => c.html(page('Refunds · Hearth & Home', 'approvals')));
  for (const { path, text } of outputFiles) {
    const type = path.endsWith('.css') ? 'text/css' : 'text/javascript';
    pages.get(`/page/${basename(path)}`, (c) =>
      c.body(text, 200, { 'content-type': `${type}; charset=utf-8` }),
    );
  }
  return pages;
}
