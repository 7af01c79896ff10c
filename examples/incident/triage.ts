import { type ExecuteArgs, specialist } from 'xstate-signalbox';
import { findSymptoms, SERIOUS, type Symptom } from './find-symptoms.js';
import { ALERTED, assignPosts, DRAFT } from './plan-triage.js';
import { quote } from './quote-entry.js';
import { withoutPaths } from './read-level.js';
import { isError, surveyLogs } from './survey-logs.js';

/** What a specialist found in its service. */
export interface Findings {
  symptoms: Symptom[];
  /** Entries that suggest data is being lost. */
  alerts: string[];
}

const DATA_LOSS =
  /corrupt|data loss|checksum (?:mismatch|fail)|no space left|disk (?:is )?full|read-only file ?system/i;

const isFindings = (input: unknown) => Array.isArray((input as Findings | null)?.symptoms);

/** Runs once for each service. */
export const triage = specialist({
  description: "Examines one service's logs for new errors, missing steps, slowness and silence",
  execute({ digest, inputs, inbox, send }: ExecuteArgs): Findings {
    const logs = Object.fromEntries(Object.entries(inputs).filter(([, input]) => !isFindings(input)));
    const survey = surveyLogs(logs);
    const posts = assignPosts(survey, Object.keys(logs));
    const post = posts.find(({ id }) => id === digest.handoff.id);
    if (!post) throw new Error(`The logs have no service "${digest.handoff.id}".`);

    const errors = survey.entries.filter((entry) => isError(entry) && post.services.includes(entry.service));
    const alerts = errors
      .filter(({ message }) => DATA_LOSS.test(withoutPaths(message)))
      .slice(0, 2)
      .map(quote);
    if (alerts.length > 0 && !digest.decisions.includes(ALERTED)) {
      send({
        type: 'signal.escalation',
        reason: 'unsafe',
        summary: `${post.id} may be losing data`,
        evidence: alerts,
      });
    }

    const symptoms = post.services
      .flatMap((service) => findSymptoms(service, survey))
      .sort((a, b) => b.weight - a.weight);
    const [worst] = symptoms;
    if (!worst) return { symptoms, alerts };
    const evidence = symptoms.slice(0, 3).map(({ text, quote }) => `${text}: ${quote}`.slice(0, 500));

    // `low` would ask for another pass, and the same logs would give the same result.
    const level = worst.isNew && !worst.cause ? 'high' : 'medium';
    const finding = level === 'high' ? 'a new fault' : 'no clear fault';
    send({ type: 'signal.confidence', level, summary: `${worst.service} shows ${finding} of its own` });

    // Only the post upstream knows whether the chain of failures goes further back.
    const heard = inbox.read().find(({ type }) => type === 'signal.attention');
    const origin = heard?.topic ?? worst.cause ?? worst.service;
    const to = posts.filter(({ upstream }) => upstream === post).map(({ id }) => id);
    if (to.length > 0) {
      send({
        type: 'signal.attention',
        to,
        topic: origin,
        summary: `Your errors follow mine, which lead back to ${origin}`,
        evidence,
      });
    }
    if (digest.decisions.includes(DRAFT) && (origin !== worst.service || worst.since === undefined)) {
      const why = origin === worst.service ? 'they have no clear start' : `they follow ${origin}`;
      send({
        type: 'signal.conflict',
        topic: 'draft',
        summary: `${worst.service} has the most errors, but ${why}`,
        evidence,
      });
    }
    if (worst.weight >= SERIOUS) {
      send({
        type: 'signal.consensus',
        topic: 'origin',
        position: origin,
        summary: `${worst.service}: ${worst.text}`,
        evidence,
      });
    }
    return { symptoms, alerts };
  },
});
