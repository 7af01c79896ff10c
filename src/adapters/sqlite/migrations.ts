import { indexOldRun } from '../sql/index-old-run.js';
import type { Connection } from './connect.js';
import { indexTicket } from './sqlite-search.js';

/** A script, or a function where SQL is not enough. */
export type Migration = string | ((db: Connection) => void);

/** Marks a file as a Signalbox store: "SBOX" in the SQLite header. */
export const APPLICATION_ID = 0x53424f58;

/** Each migration takes a store from the format of its index to the next. Add to the list; never edit it. */
export const migrations: readonly Migration[] = [
  `
  CREATE TABLE store.runs (
    id INTEGER PRIMARY KEY,
    scope TEXT NOT NULL,
    run_id TEXT NOT NULL,
    run TEXT NOT NULL,
    status TEXT NOT NULL,
    created_at REAL NOT NULL,
    token TEXT,
    holder TEXT,
    expires_at REAL,
    UNIQUE (scope, run_id)
  );
  CREATE INDEX store.runs_by_age ON runs (created_at);

  CREATE TABLE store.batches (
    id INTEGER PRIMARY KEY,
    run INTEGER NOT NULL,
    last_seq INTEGER,
    last_at REAL,
    events TEXT NOT NULL,
    entries TEXT NOT NULL
  );
  CREATE INDEX store.batches_by_run ON batches (run);

  CREATE TABLE store.payloads (
    scope TEXT NOT NULL,
    run_id TEXT NOT NULL,
    key TEXT NOT NULL,
    data BLOB NOT NULL,
    UNIQUE (scope, run_id, key)
  );

  CREATE TABLE store.digests (
    id INTEGER PRIMARY KEY,
    scope TEXT NOT NULL,
    run_id TEXT NOT NULL,
    key TEXT NOT NULL,
    digest TEXT NOT NULL,
    UNIQUE (scope, run_id, key)
  );

  CREATE TABLE store.tickets (
    id INTEGER PRIMARY KEY,
    scope TEXT NOT NULL,
    run_id TEXT NOT NULL,
    key TEXT NOT NULL,
    ticket TEXT NOT NULL,
    UNIQUE (scope, run_id, key)
  );

  CREATE TABLE store.entries (
    id INTEGER PRIMARY KEY,
    scope TEXT NOT NULL,
    run_id TEXT NOT NULL,
    key TEXT NOT NULL,
    team TEXT NOT NULL,
    ticket INTEGER NOT NULL,
    entry TEXT NOT NULL,
    tokens TEXT NOT NULL,
    UNIQUE (scope, run_id, key)
  );
  CREATE INDEX store.entries_by_team ON entries (scope, team);

  CREATE VIRTUAL TABLE store.recall USING fts5 (
    tokens, content = entries, content_rowid = id, tokenize = ascii, detail = none, columnsize = 0
  );
  INSERT INTO recall (recall, rank) VALUES ('secure-delete', 1);
  CREATE TRIGGER store.unindex_entry AFTER DELETE ON entries WHEN old.tokens <> '' BEGIN
    INSERT INTO recall (recall, rowid, tokens) VALUES ('delete', old.id, old.tokens);
  END;
  `,
  toFormat2,
];

function toFormat2(db: Connection): void {
  db.exec(`
  ALTER TABLE store.runs ADD COLUMN team TEXT NOT NULL DEFAULT '';
  ALTER TABLE store.runs ADD COLUMN thread TEXT;
  ALTER TABLE store.runs ADD COLUMN ended_at REAL;
  -- The id of the run's last batch when its lease was taken.
  ALTER TABLE store.runs ADD COLUMN leased_after INTEGER NOT NULL DEFAULT 0;
  ALTER TABLE store.batches ADD COLUMN position INTEGER;

  CREATE TABLE store.parts (run INTEGER NOT NULL, key TEXT NOT NULL, part TEXT NOT NULL, UNIQUE (run, key));

  CREATE TABLE store.commands (
    id INTEGER PRIMARY KEY,
    run INTEGER NOT NULL,
    team TEXT NOT NULL,
    key TEXT NOT NULL,
    command TEXT NOT NULL,
    UNIQUE (run, key)
  );
  CREATE INDEX store.commands_by_team ON commands (team);

  CREATE TABLE store.run_words (id INTEGER PRIMARY KEY, tokens TEXT NOT NULL);
  CREATE VIRTUAL TABLE store.run_search USING fts5 (
    tokens, content = run_words, content_rowid = id, tokenize = ascii, detail = none, columnsize = 0
  );
  INSERT INTO run_search (run_search, rank) VALUES ('secure-delete', 1);
  CREATE TRIGGER store.unindex_run AFTER DELETE ON run_words WHEN old.tokens <> '' BEGIN
    INSERT INTO run_search (run_search, rowid, tokens) VALUES ('delete', old.id, old.tokens);
  END;

  CREATE TRIGGER store.delete_run AFTER DELETE ON runs BEGIN
    DELETE FROM batches WHERE run = old.id;
    DELETE FROM parts WHERE run = old.id;
    DELETE FROM commands WHERE run = old.id;
    DELETE FROM run_words WHERE id = old.id;
  END;

  -- The scopes that are being deleted in slices.
  CREATE TABLE store.deletions (
    token TEXT PRIMARY KEY,
    scope TEXT NOT NULL,
    last_run INTEGER NOT NULL,
    holder TEXT NOT NULL,
    expires_at REAL NOT NULL
  );

  CREATE TABLE store.vectors (
    ticket INTEGER NOT NULL,
    team TEXT NOT NULL,
    scope TEXT NOT NULL,
    model TEXT NOT NULL,
    vector BLOB NOT NULL,
    UNIQUE (ticket, team)
  );
  CREATE INDEX store.vectors_by_model ON vectors (scope, model, ticket, team);
  CREATE TRIGGER store.delete_vectors AFTER DELETE ON tickets BEGIN
    DELETE FROM vectors WHERE ticket = old.id;
  END;

  UPDATE runs SET ended_at = coalesce(
    (SELECT last_at FROM batches WHERE batches.run = runs.id AND last_at NOTNULL ORDER BY id DESC), created_at
  ) WHERE status NOT IN ('running', 'waiting');
  `);

  // Unlike `all`, this does not throw on text that damage has made invalid.
  const read = (sql: string, id: number) => new TextDecoder().decode(db.bytes(sql, [id]));
  for (const { id } of db.all<{ id: number }>('SELECT id FROM runs ORDER BY id')) {
    const { team, tokens } = indexOldRun(
      read('SELECT CAST(run AS BLOB) FROM runs WHERE id = ?', id),
      read(
        "SELECT CAST(entries AS BLOB) FROM batches WHERE run = ? AND entries <> '[]' ORDER BY id LIMIT 1",
        id,
      ),
    );
    db.run('UPDATE runs SET team = ? WHERE id = ?', [team, id]);
    indexTicket(db, id, tokens);
  }

  // Read backwards, each index gives the order of `search`.
  const age = 'created_at, scope DESC, run_id DESC';
  const open = "status IN ('running', 'waiting')";
  db.exec(`
  DROP INDEX store.runs_by_age;
  CREATE INDEX store.runs_by_age ON runs (${age});
  CREATE INDEX store.runs_by_scope ON runs (scope, created_at, run_id DESC);
  CREATE INDEX store.runs_by_team ON runs (team, ${age});
  CREATE INDEX store.runs_by_status ON runs (status, ${age});
  CREATE INDEX store.runs_by_thread ON runs (thread, ${age}) WHERE thread NOTNULL;
  CREATE INDEX store.open_runs_by_scope ON runs (scope, status, created_at, run_id DESC) WHERE ${open};
  CREATE INDEX store.open_runs_by_team ON runs (team, status, ${age}) WHERE ${open};
  CREATE INDEX store.ended_runs_by_age ON runs (${age}, ended_at) WHERE ended_at NOTNULL;
  CREATE INDEX store.runs_ended_before_start ON runs (created_at, ended_at) WHERE ended_at < created_at;
  `);
}
