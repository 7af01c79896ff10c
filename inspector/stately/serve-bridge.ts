import { plainText, type Reply } from '../serve-loopback.js';

/** Sends every message again each time the frame says that it is ready. Messages go only to the frame's origin. */
const SCRIPT = `
const frame = document.querySelector('iframe');
const { origin } = new URL(frame.dataset.page);
const messages = [];
let ready = false;
const pass = (message) => frame.contentWindow.postMessage(message, origin);

addEventListener('message', (event) => {
  if (event.source !== frame.contentWindow || event.data?.type !== '@statelyai.connected') return;
  ready = true;
  document.querySelector('p').hidden = true;
  messages.forEach(pass);
});
new WebSocket('ws://' + location.host + '/' + location.search).onmessage = ({ data }) => {
  messages.push(JSON.parse(data));
  if (ready) pass(messages.at(-1));
};
frame.src = frame.dataset.page;
`;

const STYLE = `
:root { color-scheme: light dark; font: 15px system-ui, sans-serif }
body { margin: 0; height: 100vh; display: flex; flex-direction: column }
p { margin: 1em }
iframe { flex: 1; border: 0 }
`;

/** The page that frames Stately's, and hands it what the relay sends. */
export function serveBridge({ pathname, searchParams }: URL, page: URL): Reply {
  if (pathname === '/bridge.js') return { type: 'text/javascript', body: SCRIPT };
  if (pathname !== '/') return plainText(404, 'There is nothing at this address.');
  return {
    type: 'text/html',
    allow: `script-src 'self'; style-src 'unsafe-inline'; connect-src 'self'; frame-src ${page.origin}`,
    body: `<!doctype html>
<html lang="en">
<title>Signalbox in the Stately inspector</title>
<style>${STYLE}</style>
<p>Waiting for ${page.host}, which needs the network. <code>signalbox inspect</code> works offline.</p>
<iframe title="Stately inspector" data-page="${page.href}"></iframe>
<script src="/bridge.js?token=${searchParams.get('token')}"></script>
</html>`,
  };
}
