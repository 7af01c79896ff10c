import { createContext, use } from 'react';
import type { WorkbenchTeam } from '../../viewer/protocol.js';

export const TeamContext = createContext<WorkbenchTeam | undefined>(undefined);

/** The workbench's team, if there is one and it can act on this run. */
export function useTeamOf(run: { team: string }): WorkbenchTeam | undefined {
  const team = use(TeamContext);
  return team?.name === run.team ? team : undefined;
}
