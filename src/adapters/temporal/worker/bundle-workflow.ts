import { extname } from 'node:path';
import { fileURLToPath } from 'node:url';
import { bundleWorkflowCode, DefaultLogger, type WorkflowBundle } from '@temporalio/worker';

/** A module of this package: `.ts` among the sources, and `.js` once built. */
const moduleAt = (path: string) => fileURLToPath(new URL(path + extname(import.meta.url), import.meta.url));

let bundling: Promise<WorkflowBundle> | undefined;

/** The workflow holds none of a team's code, so one bundle serves every worker of a process. */
export function bundleWorkflow(): Promise<WorkflowBundle> {
  bundling ??= bundleWorkflowCode({
    workflowsPath: moduleAt('../workflow/signalbox-run'),
    // The machines keep nothing of a run in their modules, so each workflow need not build them again.
    preloadModules: [moduleAt('../../../runtime/runner/runner')],
    logger: new DefaultLogger('ERROR'),
  });
  return bundling;
}
