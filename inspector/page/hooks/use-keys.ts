import { useEffect } from 'react';

/** A menu is not listed: it keeps the up and down keys, and the page's keys work on after a choice. */
const TEXT_FIELDS = 'textarea, input:not([type=range], [type=checkbox], [type=file])';

/** Page-wide shortcuts, by `KeyboardEvent.key`. They are ignored in a text field, and while a dialog is open. */
export function useKeys(actions: Record<string, (event: KeyboardEvent) => void>): void {
  useEffect(() => {
    const listen = (event: KeyboardEvent) => {
      const act = actions[event.key];
      if (!act || event.ctrlKey || event.metaKey || event.altKey) return;
      if ((event.target as Element).matches(TEXT_FIELDS) || document.querySelector('dialog[open]')) return;
      event.preventDefault();
      act(event);
    };
    addEventListener('keydown', listen);
    return () => removeEventListener('keydown', listen);
  });
}
