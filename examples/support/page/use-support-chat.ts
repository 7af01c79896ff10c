import { Chat, useChat } from '@ai-sdk/react';
import { useEffect, useState } from 'react';
import type { Message } from '../read-transcript.js';

const LOOK_AGAIN_MS = 1000;

const isOpen = ({ metadata }: Message) => metadata?.status === 'waiting' || metadata?.status === 'running';

/** `useChat`, kept in step with the server after a reload, a lost connection, or a manager's decision. */
export function useSupportChat(thread: string, onUnsent: (message: Message) => void) {
  const [isLoaded, setIsLoaded] = useState(false);
  // A chat that `useChat` makes by itself adds a resumed stream to the text that it had, and so doubles that text.
  const [instance] = useState(
    () =>
      new Chat<Message>({
        id: thread,
        onFinish({ isError, messages }) {
          const last = messages.at(-1);
          if (isError && last?.role === 'user') onUnsent(last);
        },
      }),
  );
  const chat = useChat({ chat: instance });
  const { messages, status, setMessages, resumeStream, clearError } = chat;
  const isBusy = status === 'submitted' || status === 'streaming';
  const isBehind = !isBusy && (!isLoaded || status === 'error' || messages.some(isOpen));

  useEffect(() => {
    if (!isBehind) return;
    const leaving = new AbortController();
    async function catchUp() {
      const response = await fetch(`/transcript/${thread}`, { signal: leaving.signal });
      if (!response.ok) return;
      const stored: Message[] = await response.json();
      // A running turn's reply is still empty here. Its stream fills it, starting from the first word.
      const isRunning = stored.at(-1)?.metadata?.status === 'running';
      setMessages(stored);
      clearError();
      setIsLoaded(true);
      if (isRunning) await resumeStream();
    }
    // A try that fails is made up for by the next.
    const tryToCatchUp = () => catchUp().catch(() => {});
    if (!isLoaded) void tryToCatchUp();
    const timer = setInterval(tryToCatchUp, LOOK_AGAIN_MS);
    return () => {
      clearInterval(timer);
      leaving.abort();
    };
  }, [isBehind, isLoaded, thread, setMessages, resumeStream, clearError]);

  return { ...chat, isLoaded, isBusy };
}
