-- No table changes. A build that does not know this version would take an outline for the variables.
comment on column step.variables is 'JSON, or only its size and outline if the whole is in step_part at negative starts';
