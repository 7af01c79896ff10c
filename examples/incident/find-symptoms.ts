import { CLEAR, findShift } from './find-shift.js';
import { clock, quote } from './quote-entry.js';
import type { Entry } from './read-logs.js';
import { type Call, groupBy, isError, kindOf, type Survey } from './survey-logs.js';

/** One thing that is wrong with a service. */
export interface Symptom {
  service: string;
  type: 'errors' | 'changed' | 'slow' | 'silent';
  /** How much it looks like a fault and not like everyday noise, from 0 to 1. */
  weight: number;
  /** Milliseconds from the start of the logs until it began. Absent if it comes and goes throughout. */
  since?: number;
  /** Whether it is serious, and differs from the service's earlier calls by more than chance. */
  isNew: boolean;
  /** The service whose failure it passes on, where a trace or the message shows that. */
  cause?: string;
  /** The other services in the requests that show it. Absent without traces. */
  beside?: string[];
  text: string;
  quote: string;
}

/** Below this weight a symptom is reported, but is too weak to rely on. */
export const SERIOUS = 0.25;

/** The five weightiest symptoms of a service. */
export function findSymptoms(service: string, survey: Survey): Symptom[] {
  const calls = survey.calls.get(service) ?? [];
  // Like is compared with like, or a change in what users ask for would pass for a fault.
  const operations = [...groupBy(calls, (call) => (call.first.trace ? [...call.kinds][0] : '')).values()];
  const found = [
    ...findErrors(calls, operations, survey),
    ...operations.flatMap((alike) => [...findChanges(alike, survey), ...findSlowness(alike)]),
    ...findSilence(calls, survey),
  ];
  return found
    .map(({ shownBy, example, began, maybeChance, ...symptom }): Symptom => {
      const traces = shownBy.slice(0, 50).flatMap((call) => survey.traces.get(call.first.trace ?? '') ?? []);
      const beside = new Set(traces.map((entry) => entry.service).filter((name) => name !== service));
      // Where a request comes in, a failure is often the client's own mistake. Deeper down it seldom is.
      const depth = traces.length > 0 && !shownBy.some((call) => call.nested) ? 0.7 : 1;
      const weight = symptom.weight * depth;
      const since = began === undefined ? undefined : began - (survey.entries[0]?.time ?? 0);
      const isNew = weight >= SERIOUS && !maybeChance;
      return {
        ...symptom,
        service,
        weight,
        since,
        isNew,
        quote: quote(example),
        beside: traces[0] && [...beside],
      };
    })
    .sort((a, b) => b.weight - a.weight)
    .slice(0, 5);
}

type Found = Pick<Symptom, 'type' | 'weight' | 'cause' | 'text'> & {
  began?: number;
  maybeChance?: boolean;
  shownBy: Call[];
  example: Entry;
};

function findErrors(calls: Call[], operations: Call[][], survey: Survey): Found[] {
  const errors = calls.flatMap((call) => call.entries.filter(isError).map((entry) => ({ call, entry })));
  const kinds = groupBy(errors, ({ entry }) => `${kindOf(entry)} ${survey.causes.get(entry)}`);
  const fatal = errors.filter(({ entry }) => entry.level === 'fatal').slice(0, 1);
  const common = commonest(kinds).map(([, same]) => same);
  if (!common.some((same) => same.some((error) => error === fatal[0]))) common.push(fatal);

  return common.flatMap((same): Found[] => {
    const failed = new Set(same.map(({ call }) => call));
    const own = operations.filter((alike) => alike.some((call) => failed.has(call))).flat();
    // An operation that is only ever seen failing says nothing of before, so the whole service stands in.
    const series = own.length > failed.size ? own.sort((a, b) => a.first.time - b.first.time) : calls;
    const shift = findShift(series.map((call) => failed.has(call)));
    const onset = shift.strength > CLEAR / 2 ? series[shift.at] : undefined;
    const first = same.find(({ call }) => call === onset) ?? same[0];
    if (!first) return [];
    const example = first.entry;

    // A service that logs nothing but errors has no calm calls to compare with; the others' entries tell.
    const late = failed.size === calls.length && survey.entries.indexOf(example) > survey.entries.length / 5;
    const novelty = late || example.level === 'fatal' ? 1 : Math.min(1, shift.strength / CLEAR);
    const share = onset ? shift.after : failed.size / series.length;
    const size = example.level === 'fatal' ? 1 : (failed.size / (failed.size + 4)) * Math.sqrt(share);
    const weight = size * (0.35 + 0.65 * novelty);
    const lasting = series.slice(series.indexOf(first.call)).every((call) => call.entries.some(isError));
    const began = novelty > 0.5 || lasting ? example.time : undefined;
    // A short log cannot prove a shift, but a step from never failing to always failing is clear enough.
    const maybeChance = novelty < 1 && !(onset && shift.before === 0 && shift.after === 1);

    const cause = survey.causes.get(example);
    const when = onset
      ? `since ${clock(example.time)}, ${percent(shift.before)} before`
      : `in all, ${began === undefined ? 'with no clear start' : `first at ${clock(began)}`}`;
    const text = `${failed.size} failed${cause ? ` because of ${cause}` : ''} (${percent(share)} of calls ${when})`;
    return [{ type: 'errors', weight, began, maybeChance, cause, text, shownBy: [...failed], example }];
  });
}

/** A wrong answer need not log an error: a usual step stops appearing, or a new warning starts. */
function findChanges(calls: Call[], { traces }: Survey): Found[] {
  const steps = calls.flatMap((call) => call.entries).filter((entry) => !isError(entry));
  return commonest(groupBy(steps, kindOf)).flatMap(([kind, [example]]): Found[] => {
    const warns = example?.level === 'warn';
    const { at, before, after, strength } = findShift(calls.map((call) => call.kinds.has(kind) === warns));
    const shownBy = calls.slice(at);
    const began = shownBy[0]?.entries.at(-1)?.time;
    if (!example || began === undefined || strength < CLEAR) return [];
    if (before > 0.2 || (!warns && after < 0.9)) return [];

    const firstToFail = groupBy(
      shownBy.slice(0, 50),
      ({ first }) => traces.get(first.trace ?? '')?.find(isError)?.service,
    );
    const [failed, often = []] = commonest(firstToFail)[0] ?? [];
    const cause =
      failed !== example.service && often.length > Math.min(50, shownBy.length) / 2 ? failed : undefined;
    const text = `${warns ? 'began to log this warning' : 'stopped logging this usual step'} at ${clock(began)}`;
    return [{ type: 'changed', weight: 0.5 * after, began, cause, text, shownBy, example }];
  });
}

function findSlowness(all: Call[]): Found[] {
  const calls = all.filter((call) => call.ms !== undefined);
  const usual = medianMs(calls.slice(0, Math.max(3, calls.length / 5)));
  const flags = calls.map((call) => (call.ms ?? 0) > 3 * usual + 50);
  const { at, after, strength } = findShift(flags);
  const slow = calls.filter((_, index) => index >= at && flags[index]);
  const example = slow[0]?.entries.at(-1);
  if (!example || strength < CLEAR) return [];
  const text = `slowed from ${usual} ms to ${medianMs(slow)} ms in ${percent(after)} of calls at ${clock(example.time)}`;
  return [{ type: 'slow', weight: 0.8 * after, began: example.time, text, shownBy: slow, example }];
}

function findSilence(calls: Call[], { entries }: Survey): Found[] {
  const example = calls.at(-1)?.entries.at(-1);
  if (!example || calls.length < 10) return [];
  const longestGap = calls.reduce(
    (most, call, index) => Math.max(most, call.first.time - (calls[index - 1] ?? call).first.time),
    1000,
  );
  const quiet = (entries.at(-1)?.time ?? 0) - example.time;
  // Quiet after a short burst is no news: it must have been logging for a good while, and steadily.
  if (quiet < 5 * longestGap || example.time - (calls[0]?.first.time ?? 0) < quiet / 4) return [];
  const text = `went silent at ${clock(example.time)}, ${Math.round(quiet / 1000)} s before the logs end`;
  return [{ type: 'silent', weight: 0.5, began: example.time, text, shownBy: [], example }];
}

const commonest = <T>(groups: Map<string, T[]>) =>
  [...groups].sort((a, b) => b[1].length - a[1].length).slice(0, 30);
const medianMs = (calls: Call[]) =>
  Math.round(calls.map((call) => call.ms ?? 0).sort((a, b) => a - b)[calls.length >> 1] ?? 0);
const percent = (share: number) => `${Math.round(share * 100)}%`;
