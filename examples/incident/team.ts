import { createTeam, type Digest, type Result } from 'xstate-signalbox';
import { type ModelOptions, modelSpecialist } from 'xstate-signalbox/ai';
import type { Symptom } from './find-symptoms.js';
import { judgeOrigin, type Verdict } from './judge-origin.js';
import { assignPosts, briefTriage, MAX_SPECIALISTS, type Post } from './plan-triage.js';
import { rankOrigins, type Suspect } from './rank-origins.js';
import { type Survey, surveyLogs } from './survey-logs.js';
import { type Findings, triage } from './triage.js';

/** What the team makes of the logs. */
export interface Report extends Verdict {
  alerts: string[];
  ranking: Suspect[];
  /** The model's account, if there is a model. */
  explanation?: string;
  /** What was skipped or assumed. */
  notes: string[];
}

/** Rules rank the services. A model, if given, reads the evidence and says what happened and what to check. */
export function createIncidentTeam(model?: ModelOptions['model']) {
  const description = 'Explains the evidence against the leading suspects, and says what to check next';
  return createTeam({
    name: 'incident',
    route: 'deep',
    specialists: { triage, ...(model && { analyst: modelSpecialist({ model, description }) }) },
    // Data loss stops all work and heads the report. Return 'ask' instead to wait for a person.
    policy: ({ type }) => ({ verdict: type === 'escalation' ? 'override' : 'allow' }),
    coordinator: {
      digest({ task, results, signals, rejections }) {
        const names = Object.keys(task.attachments);
        if (names.length === 0)
          return { cannotProceed: 'Attach a log file or a folder of them: --attach logs=PATH.' };
        if (rejections[0]) return { cannotProceed: rejections[0].message };
        let survey: Survey;
        try {
          survey = surveyLogs(task.attachments);
        } catch (error) {
          return { cannotProceed: (error as Error).message };
        }

        const alerted = signals.some(({ type }) => type === 'signal.escalation');
        const briefs = briefTriage(survey, names, alerted);
        if (findingsOf(results).length < briefs.length) {
          return { delegate: briefs, route: 'deep', next: model ? 'digest' : 'synthesize' };
        }
        const report = writeReport(survey, results);
        if (!report.origin || !model || results.some(({ id }) => id === 'analyst')) return { answer: report };
        return { delegate: [briefAnalyst(task.ticket, report, assignPosts(survey, names))] };
      },
      arbitrate: ({ results }) => ({ decision: judge(results).summary }),
      synthesize: ({ task, results }) => writeReport(surveyLogs(task.attachments), results),
    },
  });
}

export default createIncidentTeam();

function findingsOf(results: Result[]): Findings[] {
  const standing = results.filter(
    ({ specialist, status, superseded }) => specialist === 'triage' && status === 'done' && !superseded,
  );
  return standing.map(({ output }) => output as Findings);
}

function symptomsOf(results: Result[]): Symptom[] {
  return findingsOf(results).flatMap(({ symptoms }) => symptoms);
}

function judge(results: Result[]): Verdict {
  const symptoms = symptomsOf(results);
  const confident = findingsOf(results.filter(({ confidence }) => confidence === 'high'));
  const changed = confident.flatMap(({ symptoms: [worst] }) => worst?.service ?? []);
  return judgeOrigin(rankOrigins(symptoms), symptoms, changed);
}

function writeReport(survey: Survey, results: Result[]): Report {
  const symptoms = symptomsOf(results);
  const explanation = results.findLast(({ id, status }) => id === 'analyst' && status === 'done')?.output;
  return {
    ...judge(results),
    alerts: findingsOf(results).flatMap(({ alerts }) => alerts),
    ranking: rankOrigins(symptoms).slice(0, 5),
    ...(typeof explanation === 'string' && { explanation }),
    notes: [...survey.notes, ...caveats(survey.calls.size, symptoms)],
  };
}

function* caveats(services: number, symptoms: Symptom[]) {
  if (services === 1)
    yield 'Only one service was found. If there are more, give each a file, or name it in a "service" field.';
  if (services > MAX_SPECIALISTS) {
    yield `${services} services are more than the ${MAX_SPECIALISTS} specialists of a plan, so those with the fewest errors shared one.`;
  }
  if (symptoms.length > 0 && !symptoms.some(({ isNew }) => isNew)) {
    yield 'No symptom is clearly new, so these may be everyday errors. Add logs from before the fault.';
  }
}

function briefAnalyst(ticket: string, { ranking, origin, summary }: Report, posts: Post[]): Digest {
  const suspects = ranking.slice(0, 4).map(({ service }) => service);
  const inputs = posts
    .filter((post) => post.services.some((name) => suspects.includes(name)))
    .map(({ id }) => id);
  return {
    problemStatement: `Explain to the engineer on call how the symptoms in the inputs fit together, and whether they bear out ${origin} as the origin.`,
    acceptanceCriteria: [
      'Every claim cites a quoted entry by file and line',
      'Says so plainly if the evidence favours another service',
      'Ends with up to three things to check next',
    ],
    recalledContext: `The rules rank ${ranking.map(({ service, score }) => `${service} (${score})`).join(', ')}. ${summary} Reported as: ${JSON.stringify(ticket.slice(0, 200))}`,
    decisions: ['Triage is finished: work from its findings, not from the raw logs.'],
    handoff: { to: 'analyst', inputs, deliverable: 'One paragraph of plain text, then the checks' },
  };
}
