import { formatPath, type Json, toJson } from './json.js';

/** The part of Standard Schema (standardschema.dev) that Signalbox uses. Zod, Valibot and ArkType fit. */
export interface StandardSchema<Output = unknown> {
  readonly '~standard': {
    readonly validate: (value: unknown) => Validation<Output> | Promise<Validation<Output>>;
  };
}

/** The result of a Standard Schema's validation. */
export type Validation<Output> =
  { readonly value: Output; readonly issues?: undefined } | { readonly issues: readonly SchemaIssue[] };

/** One problem that a Standard Schema found. */
export interface SchemaIssue {
  readonly message: string;
  readonly path?: readonly (PropertyKey | { readonly key: PropertyKey })[] | undefined;
}

export function isStandardSchema(value: unknown): value is StandardSchema {
  return typeof (value as Partial<StandardSchema> | undefined)?.['~standard']?.validate === 'function';
}

/** The JSON Schema of what a schema accepts, if its library offers one (Standard JSON Schema) and can express it. */
export function jsonSchemaOf(schema: StandardSchema): Json | undefined {
  const { jsonSchema } = schema['~standard'] as {
    jsonSchema?: { input(options: { target: string }): unknown };
  };
  try {
    return jsonSchema && toJson(jsonSchema.input({ target: 'draft-2020-12' }), 'schema', 'ticket');
  } catch {
    return undefined;
  }
}

export function describeIssues(issues: readonly SchemaIssue[]): string {
  return issues
    .slice(0, 8)
    .map(({ message, path = [] }) => {
      const field = formatPath(path.map((part) => (typeof part === 'object' ? part.key : part)));
      return field ? `${field}: ${message}` : message;
    })
    .join('; ');
}
