import type { Question } from '../machines/outcome.js';
import type { PolicySubject } from '../runtime/functions.js';
import { isRecord, type Json } from '../values/json.js';

const POLICY_SUBJECTS: unknown[] = ['digest', 'escalation', 'output'] satisfies PolicySubject['type'][];

/** The data for a caller that may answer. A policy's question has a digest, a signal or an output as its data. */
export function visibleData({ kind, data }: Question, inspects: boolean | undefined): Json | undefined {
  const isPolicySubject = kind === 'approval' && isRecord(data) && POLICY_SUBJECTS.includes(data.type);
  return isPolicySubject && !inspects ? undefined : data;
}
