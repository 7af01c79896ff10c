import type { RunEvent } from '../../machines/run-event.js';
import { printStyled } from '../print.js';
import { describeEvent, nameOf } from './describe-event.js';
import { Progress } from './follow-progress.js';
import { line } from './style.js';

/** Shows a run as it happens. */
export interface RunView {
  show(event: RunEvent): void;
  /** Stops drawing until the next event, so that a question or the outcome can be printed. */
  pause(): void;
}

/** One line after another, for a pipe or a log. */
export function plainView(): RunView {
  const speakers = new Map<string, Progress>();
  return {
    show(event) {
      const name = nameOf(event.path) || 'coordinator';
      const progress = speakers.get(name) ?? new Progress();
      const say = (texts: string[]) =>
        printStyled(texts.filter((text) => text.trim() !== '').map((text) => `  ${name}: ${line(text)}`));
      if (event.type === 'progress') {
        speakers.set(name, progress);
        say(progress.add(event.text));
      } else if (event.type === 'delegation.finished' || event.type === 'phase.changed') {
        speakers.delete(name);
        say(progress.end());
      }
      printStyled(describeEvent(event, false));
    },
    pause() {},
  };
}
