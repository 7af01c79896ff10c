import { useEffect, useRef, useState } from 'react';
import type { RunKey } from '../../../src/recall/knowledge.js';
import { type ShownRun, statusOfRun } from '../../status-of-run.js';
import { LISTED_RUNS, toFragment } from '../../viewer/protocol.js';
import { useKeys } from '../hooks/use-keys.js';
import { read } from '../model/api.js';
import { formatShortMoment } from '../model/format.js';
import { Button } from './forms.js';
import { Status, Text } from './parts.js';

const SHORTCUTS = [
  ['j k', 'Next or previous run'],
  ['← →', 'Step; with Shift, by phase'],
  ['p', 'Play or pause'],
  ['1 – 5', 'Go to a section'],
  ['/', 'Find a run'],
  ['t', 'Light or dark'],
];

const WORKBENCH_SHORTCUTS = [
  ['n', 'New run'],
  ['s', 'Steer'],
  ['Ctrl ↵', 'Send a form'],
];

const THEME_KEY = 'signalbox.theme';

const reveal = (link: HTMLElement | null) => void link?.scrollIntoView({ block: 'nearest' });

interface SidebarProps {
  runs: ShownRun[];
  chosen: RunKey | undefined;
  wanted: string;
  onSearch(text: string): void;
  /** Absent in a read-only viewer. */
  onStart: (() => void) | undefined;
}

export function Sidebar({ runs, chosen, wanted, onSearch, onStart }: SidebarProps) {
  // In a narrow window the list is folded away.
  const [unfolded, setUnfolded] = useState(false);
  const search = useRef<HTMLInputElement>(null);
  const at = runs.findIndex((run) => chosen && toFragment(run) === toFragment(chosen));
  function open(run: ShownRun | undefined) {
    if (run) location.assign(toFragment(run));
    setUnfolded(false);
  }
  // The list on the page may still be that of the text before the last key.
  const openFirstMatch = () =>
    read<ShownRun[]>('runs', { text: wanted }).then(
      ([first]) => first && open(first),
      () => {},
    );
  useKeys({
    j: () => open(runs[at + 1]),
    k: () => open(runs[at - 1]),
    '/': () => search.current?.focus(),
  });

  return (
    <aside className={unfolded ? 'unfolded' : undefined}>
      <header>
        <span className="lamp" />
        <strong>Signalbox</strong>
        {onStart && <Button onClick={onStart}>New run</Button>}
        <ThemeSwitch />
      </header>
      <div className="finder">
        <input
          ref={search}
          type="search"
          aria-label="Find a run"
          placeholder="Find a run"
          value={wanted}
          onChange={({ target }) => {
            onSearch(target.value);
            setUnfolded(true);
          }}
          onKeyDown={({ key, currentTarget }) => {
            if (key === 'Enter') void openFirstMatch();
            if (key === 'Enter' || key === 'Escape') currentTarget.blur();
          }}
        />
        <button
          type="button"
          className="unfold"
          aria-expanded={unfolded}
          onClick={() => setUnfolded(!unfolded)}
        >
          Runs
        </button>
      </div>
      <nav aria-label="Runs">
        {runs.map((run, index) => (
          <a
            key={toFragment(run)}
            href={toFragment(run)}
            aria-current={index === at}
            ref={index === at ? reveal : undefined}
            onClick={() => setUnfolded(false)}
          >
            <Text className="title" text={run.title} />
            <span className="facts">
              <Status status={statusOfRun(run)} />
              <Text
                className="team"
                text={run.thread === undefined ? run.team : `${run.team} · ${run.thread}`}
              />
              <time>{formatShortMoment(run.createdAt)}</time>
            </span>
          </a>
        ))}
        {wanted && runs.length === 0 && <p className="quiet">No run matches.</p>}
        {runs.length === LISTED_RUNS && (
          <p className="quiet">
            These are the newest {LISTED_RUNS}. Search for an older one by its words or its id.
          </p>
        )}
      </nav>
      <details>
        <summary>Keyboard</summary>
        {[...SHORTCUTS, ...(onStart ? WORKBENCH_SHORTCUTS : [])].map(([keys, does]) => (
          <p key={keys}>
            <kbd>{keys}</kbd> {does}
          </p>
        ))}
      </details>
    </aside>
  );
}

/** The page uses the system's theme until the person chooses one. */
function ThemeSwitch() {
  const [theme, setTheme] = useState(() => withStorage((storage) => storage.getItem(THEME_KEY)));
  useEffect(() => {
    if (!theme) return;
    document.documentElement.dataset.theme = theme;
    withStorage((storage) => storage.setItem(THEME_KEY, theme));
  }, [theme]);
  const flip = () => {
    const isDark = theme ? theme === 'dark' : matchMedia('(prefers-color-scheme: dark)').matches;
    setTheme(isDark ? 'light' : 'dark');
  };
  useKeys({ t: flip });
  return (
    <button type="button" className="plain theme" aria-label="Switch between light and dark" onClick={flip}>
      ◐
    </button>
  );
}

/** A browser that blocks site data throws here. The theme then lasts until a reload. */
function withStorage<Value>(use: (storage: Storage) => Value): Value | undefined {
  try {
    return use(localStorage);
  } catch {
    return undefined;
  }
}
