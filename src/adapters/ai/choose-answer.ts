import { paragraphs } from './quote-data.js';
import { findJson } from './unwrap-reply.js';

const MAX_REMARK_CHARS = 200;
const MIN_DELIVERABLE_CHARS = 200;
const ONLY_ACKNOWLEDGES = /^\W*((all |task )?(done|completed?|finished)|ok(ay)?|sent|noted)\W*$/i;
const POINTS_BACK = /\b(signal(l?ed)?|above)\b/i;

/**
 * A model often writes its deliverable beside a signal, and then ends with nothing or with a closing remark.
 * `draft` is what it wrote beside its last signals, and `last` its last message.
 */
export function chooseAnswer(draft: string, last: string, wantsJson: boolean): string {
  if (!draft.trim()) return last;
  if (!last.trim()) return draft;
  if (wantsJson) return findJson(last) === undefined && findJson(draft) !== undefined ? draft : last;
  if (ONLY_ACKNOWLEDGES.test(last)) return draft;
  // When it is not clear which of the two is the deliverable, both are kept.
  const isRemark = last.length < MAX_REMARK_CHARS && POINTS_BACK.test(last);
  const isFarShorter = draft.length >= MIN_DELIVERABLE_CHARS && last.length < draft.length / 3;
  return (isRemark || isFarShorter) && !last.includes(draft.trim()) ? paragraphs(draft, last) : last;
}
