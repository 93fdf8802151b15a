-- H2 commits each of these statements by itself, so each may be run again after a crash.

-- On a shared database, what only one node may do at a time: read a folder, or renew a token.
create table if not exists lease (
  name       varchar primary key,
  holder     varchar not null,
  held_until timestamp with time zone not null
);

alter table mailbox_cursor drop column if exists holder;
alter table mailbox_cursor drop column if exists held_until;
alter table refresh_token drop column if exists renewing_until;
