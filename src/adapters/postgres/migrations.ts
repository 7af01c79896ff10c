import { indexOldRun } from '../sql/index-old-run.js';
import type { Query } from './connect.js';

/** A script, or a function where SQL is not enough. */
type Migration = string | ((query: Query) => Promise<void>);

/** The first entries of a run hold its attachments, so few are read at once. */
const RUNS_PER_PAGE = 50;

/**
 * Each migration takes a store from the format of its index to the next. Add to the list; never edit it.
 * JSON is kept as text, because `jsonb` refuses NUL and lone surrogates, and reorders keys.
 */
export const migrations: readonly Migration[] = [
  `
  CREATE TABLE signalbox_format (version integer NOT NULL);
  INSERT INTO signalbox_format VALUES (0);

  CREATE TABLE signalbox_runs (
    id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    scope text NOT NULL,
    run_id text NOT NULL,
    run text NOT NULL,
    status text NOT NULL,
    created_at double precision NOT NULL,
    updated_at double precision NOT NULL,
    token text,
    holder text,
    expires_at timestamptz,
    UNIQUE (scope, run_id)
  );
  CREATE INDEX ON signalbox_runs (created_at, id);

  CREATE TABLE signalbox_batches (
    run bigint NOT NULL REFERENCES signalbox_runs ON DELETE CASCADE,
    id bigint GENERATED ALWAYS AS IDENTITY,
    last_seq bigint,
    events text NOT NULL,
    entries text NOT NULL,
    PRIMARY KEY (run, id)
  );

  CREATE TABLE signalbox_payloads (
    scope text NOT NULL,
    run_id text NOT NULL,
    key text NOT NULL,
    data bytea NOT NULL,
    PRIMARY KEY (scope, run_id, key)
  );

  CREATE TABLE signalbox_digests (
    id bigint GENERATED ALWAYS AS IDENTITY,
    scope text NOT NULL,
    run_id text NOT NULL,
    key text NOT NULL,
    digest text NOT NULL,
    PRIMARY KEY (scope, run_id, key)
  );

  CREATE TABLE signalbox_tickets (
    id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    scope text NOT NULL,
    run_id text NOT NULL,
    key text NOT NULL,
    ticket text NOT NULL,
    UNIQUE (scope, run_id, key)
  );

  CREATE TABLE signalbox_entries (
    id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    scope text NOT NULL,
    run_id text NOT NULL,
    key text NOT NULL,
    team text NOT NULL,
    ticket bigint NOT NULL,
    entry text NOT NULL,
    tokens bigint[] NOT NULL,
    UNIQUE (scope, run_id, key)
  );
  CREATE INDEX ON signalbox_entries (scope, team);

  -- An inverted index as a B-tree, which can stop at the newest entries of a token. GIN reads them all.
  CREATE TABLE signalbox_recall (token bigint, entry bigint, PRIMARY KEY (token, entry));
  `,
  toFormat2,
];

async function toFormat2(query: Query): Promise<void> {
  await query(`
  -- A table in a publication cannot be updated unless it has a primary key.
  ALTER TABLE signalbox_format ADD PRIMARY KEY (version);

  ALTER TABLE signalbox_runs
    ADD COLUMN team text NOT NULL DEFAULT '',
    ADD COLUMN thread text,
    ADD COLUMN ended_at double precision,
    -- The last position that the current lease wrote.
    ADD COLUMN position bigint;

  CREATE TABLE signalbox_parts (
    run bigint NOT NULL REFERENCES signalbox_runs ON DELETE CASCADE,
    key text NOT NULL,
    part text NOT NULL,
    PRIMARY KEY (run, key)
  );

  CREATE TABLE signalbox_commands (
    id bigint GENERATED ALWAYS AS IDENTITY,
    run bigint NOT NULL REFERENCES signalbox_runs ON DELETE CASCADE,
    team text NOT NULL,
    key text NOT NULL,
    command text NOT NULL,
    PRIMARY KEY (run, key)
  );
  CREATE INDEX ON signalbox_commands (team);

  CREATE TABLE signalbox_words (
    run bigint PRIMARY KEY REFERENCES signalbox_runs ON DELETE CASCADE,
    tokens bigint[] NOT NULL
  );

  CREATE TABLE signalbox_vectors (
    ticket bigint NOT NULL REFERENCES signalbox_tickets ON DELETE CASCADE,
    team text NOT NULL,
    scope text NOT NULL,
    model text NOT NULL,
    vector bytea NOT NULL,
    PRIMARY KEY (ticket, team)
  );
  CREATE INDEX ON signalbox_vectors (scope, model, ticket, team);`);

  await indexOldRuns(query);

  // Read backwards, each index gives the order of `search`.
  const age = 'created_at, scope COLLATE "C" DESC, run_id COLLATE "C" DESC';
  const open = "status IN ('running', 'waiting')";
  await query(`
  DROP INDEX IF EXISTS signalbox_runs_created_at_id_idx;
  CREATE INDEX signalbox_runs_by_age ON signalbox_runs (${age});
  CREATE INDEX signalbox_runs_by_scope ON signalbox_runs (scope, ${age});
  CREATE INDEX signalbox_runs_by_team ON signalbox_runs (team, ${age});
  CREATE INDEX signalbox_runs_by_status ON signalbox_runs (status, ${age});
  CREATE INDEX signalbox_runs_by_thread ON signalbox_runs (thread, ${age}) WHERE thread IS NOT NULL;
  CREATE INDEX signalbox_open_runs_by_scope ON signalbox_runs (scope, status, ${age}) WHERE ${open};
  CREATE INDEX signalbox_open_runs_by_team ON signalbox_runs (team, status, ${age}) WHERE ${open};
  CREATE INDEX signalbox_ended_runs_by_age ON signalbox_runs (${age}, ended_at) WHERE ended_at IS NOT NULL;
  CREATE INDEX signalbox_runs_ended_before_start ON signalbox_runs (created_at, ended_at) WHERE ended_at < created_at;
  CREATE INDEX ON signalbox_words USING gin (tokens);`);
}

const OLD_RUNS = `
  SELECT id, run, (
    SELECT entries FROM signalbox_batches AS b WHERE b.run = r.id AND entries <> '[]' ORDER BY b.id LIMIT 1
  ) AS entries
  FROM signalbox_runs AS r WHERE id > $1 ORDER BY id LIMIT ${RUNS_PER_PAGE}`;

const INDEX_OLD_RUNS = `
  WITH given AS (SELECT * FROM unnest($1::bigint[], $2::text[], $3::text[]) AS given (id, team, tokens)),
  words AS (INSERT INTO signalbox_words SELECT id, tokens::bigint[] FROM given)
  UPDATE signalbox_runs AS r
  SET team = given.team, ended_at = CASE WHEN status NOT IN ('running', 'waiting') THEN updated_at END
  FROM given WHERE r.id = given.id AND r.id = ANY ($1)`;

async function indexOldRuns(query: Query): Promise<void> {
  for (let last: string | undefined = '0'; last !== undefined; ) {
    const rows: { id: string; run: string; entries: string | null }[] = await query(OLD_RUNS, [last]);
    const runs = rows.map((row) => indexOldRun(row.run, row.entries));
    await query(INDEX_OLD_RUNS, [
      rows.map(({ id }) => id),
      runs.map(({ team }) => team),
      runs.map(({ tokens }) => `{${tokens}}`),
    ]);
    last = rows.at(-1)?.id;
  }
}
