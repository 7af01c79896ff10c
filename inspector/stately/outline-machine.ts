import { copyPayload, copyVocabulary } from './copy-fields.js';

type Config = Record<string, unknown>;
type Outline = (value: never) => unknown;

const keep = (value: unknown) => value;

const oneOrMany = (outline: Outline) => (value: unknown) =>
  Array.isArray(value) ? value.map((item) => outline(item as never)) : outline(value as never);

const eachValue = (outline: Outline) => (record: Config) =>
  Object.fromEntries(Object.entries(record).map(([key, value]) => [key, outline(value as never)]));

/** Keeps the listed fields of an object. A string in its place is a target or a name. */
const only = (fields: Record<string, Outline>) => (config: Config | string | undefined) => {
  if (typeof config !== 'object') return config;
  const present = Object.entries(fields).filter(([key]) => config[key] !== undefined);
  return Object.fromEntries(present.map(([key, outline]) => [key, outline(config[key] as never)]));
};

/** An action or a guard. */
function named(given: string | { type?: string; name?: string; params?: object }): unknown {
  if (typeof given === 'string') return given;
  const params = copyVocabulary(given.params ?? {});
  return { type: given.type ?? (given.name || 'inline'), ...(Object.keys(params).length > 0 && { params }) };
}

const actions = oneOrMany(named);
const transitions = oneOrMany(
  only({ target: keep, guard: named, actions, reenter: keep, description: keep }),
);
const source = (src: unknown) => (typeof src === 'string' ? src : 'inline');

const STATE_FIELDS = {
  id: keep,
  type: keep,
  description: keep,
  history: keep,
  target: keep,
  tags: keep,
  initial: transitions,
  entry: actions,
  exit: actions,
  invoke: oneOrMany(
    only({ id: keep, src: source, onDone: transitions, onError: transitions, onSnapshot: transitions }),
  ),
  always: transitions,
  after: eachValue(transitions),
  on: eachValue(transitions),
  onDone: transitions,
};

/**
 * A machine's whole chart, at any depth, without its data: a config may hold a ticket or a key as a literal
 * `context`, `input` or `params`. Each state's `meta` is included if the caller asks for it.
 */
export function outlineMachine(config: Config, { meta }: { meta: boolean }): unknown {
  const state: (config: Config) => unknown = only({
    ...STATE_FIELDS,
    ...(meta && { meta: (value: unknown) => copyPayload(value) }),
    states: eachValue((child: Config) => state(child)),
  });
  return state(config);
}
