-- A change of the rules stays, since it says who has lost which right since a request began.
alter table approval_rule_change add column if not exists changed_at timestamp with time zone default current_timestamp not null;
alter table approval_rule_change add column if not exists followed boolean default false not null;
