import { useRef, useState } from 'react';

export interface Action {
  /** Does nothing while earlier work is in progress, so that a double click sends once. */
  run(work: () => Promise<unknown>): Promise<void>;
  busy: boolean;
  problem: string | undefined;
}

/** The state of a form's request. */
export function useAction(): Action {
  const [state, setState] = useState<{ busy: boolean; problem?: string }>({ busy: false });
  const isBusy = useRef(false);
  async function run(work: () => Promise<unknown>): Promise<void> {
    if (isBusy.current) return;
    isBusy.current = true;
    setState({ busy: true });
    try {
      await work();
      setState({ busy: false });
    } catch (error) {
      setState({ busy: false, problem: (error as Error).message });
    }
    isBusy.current = false;
  }
  return { run, busy: state.busy, problem: state.problem };
}
