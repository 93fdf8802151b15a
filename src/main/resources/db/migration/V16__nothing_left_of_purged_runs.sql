-- H2 commits each of these statements by itself, so each may be run again after a crash.

create index if not exists run_lock_of_run on run_lock (run_id);
