import { createLogUpdate } from 'log-update';
import type { RunEvent } from '../../machines/run-event.js';
import { clip } from '../../values/clip.js';
import { printStyled, writeOut } from '../print.js';
import { describeEvent, nameOf } from './describe-event.js';
import { Progress } from './follow-progress.js';
import type { RunView } from './plain-view.js';
import { dotted, formatTime, line, paint } from './style.js';

const SPINNER = '⠋⠙⠹⠸⠼⠴⠦⠧⠇⠏';
const FRAME_MS = 80;
const MAX_NAME = 28;

interface Worker {
  since: number;
  progress: Progress;
  /** Shown until the specialist reports progress. */
  task: string;
}

/** Prints events as they happen. Below them, a board of the work in progress is redrawn in place. */
export function liveView(past: RunEvent[]): RunView {
  const tasks = new Map<string, string>();
  const workers = new Map<string, Worker>();
  const board = createBoard();
  let coordinator: Worker = { since: Date.now(), progress: new Progress(), task: 'working' };
  let timer: NodeJS.Timeout | undefined;

  function follow(event: RunEvent): void {
    const name = nameOf(event.path);
    if (event.type === 'digest.accepted')
      tasks.set(nameOf([...event.path, event.id]), event.digest.handoff.deliverable);
    else if (event.type === 'phase.changed' && name === '')
      coordinator = { ...coordinator, progress: new Progress(), task: event.phase };
    else if (event.type === 'delegation.finished') workers.delete(name);
    else if (event.type === 'delegation.started')
      workers.set(name, { since: Date.now(), progress: new Progress(), task: tasks.get(name) ?? '' });
    else if (event.type === 'progress') (workers.get(name) ?? coordinator).progress.add(event.text);
  }

  // Work that a resume restarts has no new `delegation.started`.
  for (const event of past) follow(event);

  return {
    show(event) {
      follow(event);
      const lines = event.type === 'delegation.started' ? [] : describeEvent(event, false);
      if (lines.length > 0) board.clear();
      printStyled(lines);
      const draw = () => board.draw(drawWorkers([['coordinator', coordinator], ...workers]));
      timer ??= setInterval(draw, FRAME_MS).unref();
    },
    pause() {
      clearInterval(timer);
      timer = undefined;
      board.clear();
    },
  };
}

function drawWorkers(all: [string, Worker][]): string[] {
  const shown = all.slice(0, Math.max(2, (process.stdout.rows || 24) - 4));
  const width = Math.min(MAX_NAME, Math.max(...shown.map(([name]) => name.length)));
  const room = Math.max(10, (process.stdout.columns || 80) - width - 13);
  const spinner = paint.cyan(SPINNER[Math.floor(Date.now() / FRAME_MS) % SPINNER.length]);
  const rows = shown.map(([name, { since, progress, task }]) => {
    const time = paint.dim(formatTime(Date.now() - since).padStart(6));
    const doing = progress.tail(room) || paint.dim(line(task, room));
    return `${spinner} ${paint.bold(clip(name, width).padEnd(width))} ${time}  ${doing}`;
  });
  const hidden = all.length - shown.length;
  return [
    '',
    ...rows,
    paint.dim(`  ${dotted(hidden > 0 && `${hidden} more in progress`, 'Ctrl-C cancels')}`),
  ];
}

/** The board is cleared before the team logs anything, because the next redraw would erase the log line. */
function createBoard() {
  const screen = Object.create(process.stdout, { write: { value: writeOut } });
  // A hidden cursor would stay hidden after `kill -9`.
  const update = createLogUpdate(screen, { showCursor: true });
  let drawn = false;
  const clear = () => {
    if (drawn) update.clear();
    drawn = false;
  };
  for (const stream of [process.stdout, process.stderr]) {
    const write = stream.write.bind(stream);
    stream.write = ((...args: Parameters<typeof write>) => {
      clear();
      return write(...args);
    }) as typeof write;
  }
  return {
    clear,
    draw(lines: string[]) {
      drawn = true;
      update(lines.join('\n'));
    },
  };
}
