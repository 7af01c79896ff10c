import { type FormEvent, useRef, useState } from 'react';
import { createRoot } from 'react-dom/client';
import { Bubble, textOf } from './bubble.js';
import { useSupportChat } from './use-support-chat.js';

const SUGGESTIONS = [
  'Where are my orders?',
  'Was I charged twice for the kettle?',
  'What is your return policy?',
];
const PICTURE_TYPES = ['image/png', 'image/jpeg', 'image/webp', 'image/gif'];
const MAX_PICTURE_BYTES = 2 * 1024 * 1024;

function Chat({ thread }: { thread: string }) {
  const [draft, setDraft] = useState('');
  const [picture, setPicture] = useState<File>();
  const [notice, setNotice] = useState('');
  const field = useRef<HTMLInputElement>(null);
  const picker = useRef<HTMLInputElement>(null);
  const { messages, sendMessage, stop, error, isLoaded, isBusy } = useSupportChat(thread, (unsent) => {
    setDraft(textOf(unsent));
    setNotice('Your message was not sent. Please try again.');
  });
  // A reply that a correction cut short is followed by a new reply of the same run.
  const shown = messages.filter(
    ({ metadata }, index) =>
      !metadata?.runId ||
      !messages.slice(index + 1).some((later) => later.metadata?.runId === metadata.runId),
  );

  async function send(text: string) {
    if (!isLoaded || (!text.trim() && !picture)) return;
    if (isBusy && picture) return setNotice('A picture can be sent once this answer has ended.');
    const files = new DataTransfer();
    if (picture) files.items.add(picture);
    setDraft('');
    setPicture(undefined);
    setNotice('');
    field.current?.focus();
    // This only stops reading. The server takes a message that comes during a turn as a correction.
    await stop();
    await sendMessage({ text, files: files.files });
  }

  function attach(file: File | undefined) {
    if (!file) return;
    const fits = PICTURE_TYPES.includes(file.type) && file.size <= MAX_PICTURE_BYTES;
    setPicture(fits ? file : undefined);
    setNotice(fits ? '' : 'Choose a PNG, JPEG, WebP or GIF picture of at most 2 MB.');
    field.current?.focus();
  }

  function submit(event: FormEvent) {
    event.preventDefault();
    void send(draft);
  }

  return (
    <div className="chat">
      <header>
        <h1>
          Hearth &amp; Home <span>Support</span>
        </h1>
        <a href="/">New chat</a>
      </header>
      <main>
        <div role="log" aria-label="Conversation" aria-busy={isBusy}>
          {isLoaded && messages.length === 0 && (
            <section className="welcome">
              <h2>Hello Ada, how can we help?</h2>
              <p>Ask about an order, a charge or a refund.</p>
              {SUGGESTIONS.map((text) => (
                <button key={text} type="button" onClick={() => send(text)}>
                  {text}
                </button>
              ))}
            </section>
          )}
          {shown.map((message) => (
            <Bubble key={message.id} message={message} />
          ))}
        </div>
      </main>
      <form onSubmit={submit}>
        <p role="status">{notice || (error && 'Connecting again…')}</p>
        {picture && (
          <button
            type="button"
            className="picture"
            aria-label={`Remove ${picture.name}`}
            onClick={() => setPicture(undefined)}
          >
            {picture.name} ✕
          </button>
        )}
        <input
          ref={field}
          // biome-ignore lint/a11y/noAutofocus: writing a message is the only purpose of this page.
          autoFocus
          aria-label="Message"
          placeholder={isBusy ? 'Correct me' : 'Message'}
          enterKeyHint="send"
          value={draft}
          onChange={({ target }) => setDraft(target.value)}
          onPaste={({ clipboardData }) => attach(clipboardData.files[0])}
        />
        <input
          ref={picker}
          hidden
          type="file"
          accept={PICTURE_TYPES.join()}
          onChange={({ target }) => {
            attach(target.files?.[0]);
            target.value = '';
          }}
        />
        <button type="button" aria-label="Attach a screenshot" onClick={() => picker.current?.click()}>
          Attach
        </button>
        <button type="submit" className="primary" disabled={!isLoaded}>
          Send
        </button>
      </form>
    </div>
  );
}

// The chat's id is in the address, so a reload or a bookmark finds the same conversation.
const address = new URL(location.href);
const thread = address.searchParams.get('chat')?.match(/^[\w-]{1,64}$/)?.[0] ?? crypto.randomUUID();
history.replaceState(null, '', `?chat=${thread}`);
createRoot(document.getElementById('root') as HTMLElement).render(<Chat thread={thread} />);
