-- A run's undo stack: one row for each step that may have had an effect.
create table undo (
  step_id   bigint primary key,
  run_id    bigint not null,
  name      varchar not null,         -- the step that undoes it
  makes     varchar not null,         -- what is left standing until then
  variables varchar,                  -- as the step's last attempt left them
  tried_at  timestamp with time zone, -- when that attempt ended
  started   boolean not null default false
);
create index undo_of_run on undo (run_id);

alter table pending add column undoing boolean not null default false;

-- A name that only one unfinished run may hold.
create table run_lock (
  name   varchar primary key,
  run_id bigint not null
);

-- Lists runs by flow and state, and finds those past a deadline.
create index run_by_state on run (flow, state, id);
