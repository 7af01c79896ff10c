import * as library from '#signalbox';
import type { Work } from '../job.ts';
import { signalboxTeam } from './signalbox-team.ts';

export const inMemory = (work: Work) => signalboxTeam(library, work);

/** With a scope, each run also recalls from those before it. */
export const withRecall = (work: Work) => signalboxTeam(library, work, { scope: 'tenant' });
