-- H2 commits each of these statements by itself, so each may be run again after a crash. For such a
-- second run, the first two bring back what the last two drop.
create table if not exists signal_wait (
  run_id bigint, step_id bigint, ordinal integer, signal_key varchar, place varchar,
  ends_at timestamp with time zone, ended boolean, signal_id bigint
);
alter table ask add column if not exists step_id bigint;

-- A step may ask many questions. The column is replaced, because its unique constraint has no name.
alter table ask add column if not exists asked_in bigint;
update ask set asked_in = step_id where asked_in is null;
alter table ask alter column asked_in set not null;

-- How far a run has got through the signals of a key. They are kept while the run is unfinished.
create table if not exists signal_cursor (
  run_id     bigint not null,
  signal_key varchar not null,
  signal_id  bigint not null, -- the last that it has got, or 0
  primary key (run_id, signal_key)
);
create index if not exists signal_cursor_by_key on signal_cursor (signal_key);

insert into signal_cursor
select run_id, signal_key, coalesce(max(signal_id), 0) from signal_wait w
where not exists (select 1 from signal_cursor c where c.run_id = w.run_id and c.signal_key = w.signal_key)
group by run_id, signal_key;

-- A closed question has sent a signal. Only Waybill's own keys begin with a space.
insert into signal_cursor
select run_id, ' decided:' || id, 0 from ask
where state <> 'open' and (select ended_at from run where run.id = ask.run_id) is null
  and not exists (select 1 from signal_cursor c where c.run_id = ask.run_id and c.signal_key = ' decided:' || ask.id);
insert into sent_signal (signal_key, sent_at, form, body)
select ' decided:' || id, coalesce(decided_at, asked_at), 'NONE', cast('' as bytea) from ask
where state <> 'open' and (select ended_at from run where run.id = ask.run_id) is null
  and not exists (select 1 from sent_signal s where s.signal_key = ' decided:' || ask.id);

-- Each run:await of an unfinished step.
insert into journal (step_id, ordinal, state, content, place, site, routes, description, attempt, answer, body_size)
select step_id, ordinal + (select coalesce(max(j.ordinal) + 1, 0) from journal j where j.step_id = w.step_id),
       'wait', signal_key, place, '', '', '', 0,
       case when signal_id is not null then '{"signal":' || signal_id || '}'
            when ended then '{"timedOut":""}'
            when ends_at is null then '{}'
            else '{"until":' || cast(extract(epoch from ends_at) * 1000000 as bigint) || '}' end,
       0
from signal_wait w
where exists (select 1 from pending where pending.step_id = w.step_id)
  and not exists (select 1 from journal j where j.step_id = w.step_id and j.state = 'wait');

-- The question that an unfinished step has opened.
insert into journal (step_id, ordinal, state, content, place, site, routes, description, attempt, answer, body_size)
select step_id, (select coalesce(max(j.ordinal) + 1, 0) from journal j where j.step_id = ask.step_id),
       'id', 'approval:open', '', '', '', '', 0, cast(id as varchar), 0
from ask
where exists (select 1 from pending where pending.step_id = ask.step_id)
  and not exists (select 1 from journal j where j.step_id = ask.step_id and j.state = 'id');

-- An approval:await noted its start, and no other note is a text. Schema 5 had the start in its memo.
insert into journal (step_id, ordinal, state, content, place, site, routes, description, attempt, answer, body_size)
select step_id, (select max(j.ordinal) + 1 from journal j where j.step_id = memo.step_id),
       'note', '', '', '', '', '', 0,
       regexp_replace(substring(answer from position('"waiting since":' in answer) + 39 for 40), '[}].*', ''), 0
from journal memo
where state = 'memo' and answer like '%"waiting since":{"until":"DONE","note":"%'
  and not exists (select 1 from journal j where j.step_id = memo.step_id
                    and ((j.state = 'note' and j.answer like '"%') or j.content like ' decided:%'));

-- Its question is the one that the step waits for, has opened or was handed, or else the run's newest.
-- Its time was up if the step has gone on to a later wait.
update journal
set state = 'wait',
    content = ' ' || coalesce(
      (select wake_on from waiter where waiter.step_id = journal.step_id and wake_on like 'decided:%'),
      'decided:' || coalesce(
        (select max(ask.id) from step join ask on ask.run_id = step.run_id
         where step.id = journal.step_id and ask.asked_in = step.id),
        (select max(ask.id) from step join ask on ask.run_id = step.run_id
         where step.id = journal.step_id
           and replace(step.variables, '}', ',') like '%"approvalId":' || ask.id || ',%'),
        (select max(ask.id) from step join ask on ask.run_id = step.run_id where step.id = journal.step_id),
        0)),
    answer = case
      when exists (select 1 from journal later
                   where later.step_id = journal.step_id and later.ordinal > journal.ordinal
                     and ((later.state = 'note' and later.answer like '"%') or later.content like ' decided:%'))
        or exists (select 1 from waiter join pending on pending.step_id = waiter.step_id
                   where waiter.step_id = journal.step_id and wake_on like 'decided:%' and due_at is null)
      then '{"timedOut":""}' else '{"since":' || answer || '}' end
where state = 'note' and answer like '"%';

alter table ask drop column if exists step_id;
drop table if exists signal_wait;
