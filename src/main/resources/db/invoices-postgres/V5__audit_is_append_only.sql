-- Other programs reach a PostgreSQL database, so it enforces what Waybill's own code only promises.
create or replace function approval_audit_refuse() returns trigger language plpgsql as $$
begin
  raise exception 'approval_audit is append-only';
end $$;

drop trigger if exists append_only on approval_audit;
create trigger append_only before update or delete or truncate on approval_audit
  for each statement execute function approval_audit_refuse();
