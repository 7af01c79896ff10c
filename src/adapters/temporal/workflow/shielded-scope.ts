import { CancellationScope } from '@temporalio/workflow';

/** A scope that only its own `cancel` ends. When the workflow is cancelled, the run's chart decides what stops. */
export const shieldedScope = () =>
  new CancellationScope({ cancellable: true, parent: new CancellationScope({ cancellable: false }) });
