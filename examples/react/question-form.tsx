import { type MouseEvent, useEffect, useState } from 'react';
import { takeFocus } from './take-focus.js';

/** A question appears where the last one was, so the second half of a double click or tap must not answer it. */
const DOUBLE_CLICK_MS = 500;

/** One question. Give it the question's id as its key, so that each question starts afresh. */
export function QuestionForm({ text, onAnswer }: { text: string; onAnswer(answer: boolean): void }) {
  const [isNew, setIsNew] = useState(true);
  useEffect(() => {
    const timer = setTimeout(() => setIsNew(false), DOUBLE_CLICK_MS);
    return () => clearTimeout(timer);
  }, []);
  const answer = (value: boolean) => (click: MouseEvent) => {
    if (!isNew && click.detail <= 1) onAnswer(value);
  };
  // The focus goes to the group and not to a button, so that a key that is held down answers nothing.
  return (
    <fieldset ref={takeFocus} tabIndex={-1}>
      <legend>{text}</legend>
      <button type="button" aria-disabled={isNew} onClick={answer(true)}>
        Yes
      </button>
      <button type="button" aria-disabled={isNew} onClick={answer(false)}>
        No
      </button>
    </fieldset>
  );
}
