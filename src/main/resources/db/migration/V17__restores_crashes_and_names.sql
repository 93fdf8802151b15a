-- H2 commits each of these statements by itself, so each may be run again after a crash.

-- A digest of the hand-offs that led to the step, from which its calls' keys are made. A step that
-- was queued under an earlier schema has none, and its id serves instead.
alter table pending add column if not exists lineage bigint;
alter table undo add column if not exists lineage bigint;

-- How often in a row the process has ended during the step. Null stands for 0.
alter table pending add column if not exists crashes integer;

-- The last restore from a backup. Waybill adds the one row when it first runs on this schema.
create table if not exists last_restore (
  id          integer primary key,
  restored_at timestamp with time zone,
  keys_differ boolean not null -- the backup was from a release that made other keys
);

-- The runs whose work may have been done between the backup and its restore.
create table if not exists doubted_run (
  run_id      bigint primary key,
  keys_differ boolean not null,
  time_is_up  varchar -- 'told' once its deadline was reported, 'accepted' once a person has let it go on
);

-- The names that routes have started from.
create table if not exists step_name (
  name         varchar primary key,
  first_name   varchar not null,        -- before any renaming; keys are made from it
  routes       varchar,                 -- a digest of all the routes that its runs can reach
  backed_up    varchar,                 -- that digest in the backup that was last restored
  loaded_until timestamp with time zone -- on a shared database, some node has the route until then
);
