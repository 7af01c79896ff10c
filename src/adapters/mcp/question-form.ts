import type { ElicitRequestFormParams, PrimitiveSchemaDefinition } from '@modelcontextprotocol/server';
import type { Question } from '../../machines/outcome.js';
import { SignalboxError } from '../../values/error.js';
import { isRecord, type Json } from '../../values/json.js';

/** A question as an elicitation form, which can have only flat fields of text, numbers, booleans and choices. */
export interface QuestionForm {
  requestedSchema: ElicitRequestFormParams['requestedSchema'];
  /** Turns the filled form into the answer. The question's own schema checks that answer. */
  read(content: Record<string, unknown>): Json;
}

const KEYWORDS = ['title', 'description', 'default', 'minimum', 'maximum', 'minLength', 'maxLength'];

export function toForm(question: Question): QuestionForm {
  const { schema } = question;
  if (isYesOrNo(question)) return approvalForm(accepts(schema, 'string'));
  const field = toField(schema ?? { type: 'string' });
  return field ? singleFieldForm(field) : (objectForm(schema) ?? jsonForm(schema));
}

/** Whether `false` is a valid answer, so that declining the form can mean no. */
export function isYesOrNo({ kind, schema }: Question): boolean {
  return kind === 'approval' && (schema === undefined || accepts(schema, 'boolean'));
}

function accepts(schema: unknown, type: string): boolean {
  if (!isRecord(schema)) return false;
  return (
    schema.type === type || (Array.isArray(schema.anyOf) && schema.anyOf.some((one) => accepts(one, type)))
  );
}

function approvalForm(takesReason: boolean): QuestionForm {
  return {
    requestedSchema: {
      type: 'object',
      properties: {
        approved: { type: 'boolean', title: 'Approve', default: false },
        ...(takesReason && { reason: { type: 'string', title: 'If not, why?' } }),
      },
      required: ['approved'],
    },
    read({ approved, reason }) {
      if (approved === true) return true;
      return takesReason && typeof reason === 'string' && reason !== '' ? reason : false;
    },
  };
}

function singleFieldForm(field: PrimitiveSchemaDefinition): QuestionForm {
  return {
    requestedSchema: {
      type: 'object',
      properties: { answer: { title: 'Answer', ...field } },
      required: ['answer'],
    },
    read({ answer }) {
      if (answer === undefined) throw new SignalboxError('invalid-answer', 'The field "answer" is empty.');
      return answer as Json;
    },
  };
}

function objectForm(schema: unknown): QuestionForm | undefined {
  if (!isRecord(schema) || schema.type !== 'object' || !isRecord(schema.properties)) return undefined;
  const fields: [string, PrimitiveSchemaDefinition][] = [];
  for (const [name, property] of Object.entries(schema.properties)) {
    const field = toField(property);
    if (!field) return undefined;
    fields.push([name, field]);
  }
  const required = Array.isArray(schema.required) ? schema.required.map(String) : [];
  return {
    requestedSchema: { type: 'object', properties: Object.fromEntries(fields), required },
    read: (content) => content as Json,
  };
}

function jsonForm(schema: unknown): QuestionForm {
  const description = `JSON that fits this schema: ${JSON.stringify(schema)}`;
  return {
    ...singleFieldForm({ type: 'string', description }),
    read({ answer }) {
      try {
        return JSON.parse(String(answer));
      } catch (cause) {
        throw new SignalboxError('invalid-answer', 'The answer must be JSON. Put text in double quotes.', {
          cause,
        });
      }
    },
  };
}

/** Keeps only the keywords that a form allows, because a client refuses a form that has others. */
function toField(schema: unknown): PrimitiveSchemaDefinition | undefined {
  if (!isRecord(schema) || typeof schema.type !== 'string') return undefined;
  const { type, items } = schema;
  const isChoices =
    type === 'array' && isRecord(items) && items.type === 'string' && Array.isArray(items.enum);
  if (!isChoices && !['string', 'number', 'integer', 'boolean'].includes(type)) return undefined;
  const kept = Object.entries(schema).filter(
    ([keyword]) => KEYWORDS.includes(keyword) || (keyword === 'enum' && type === 'string'),
  );
  const choices = isChoices && { items: { type: 'string', enum: items.enum } };
  return { type, ...choices, ...Object.fromEntries(kept) } as PrimitiveSchemaDefinition;
}
