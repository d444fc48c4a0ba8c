#!/bin/bash
# Runs as root on the head of a local cluster with accounting. It gives the database the runs, steps and suspensions that the
# SQL in $given inserts into the tables below, as copies of one real job and its step, and rolls them up from the time $from.
set -euo pipefail
export TZ=UTC0

job=$(sbatch --parsable --wait -D /tmp -o /dev/null --wrap 'sleep 1')
until sacct -n -j "$job.batch" -o state | grep -q COMPLETED; do sleep 0.2; done

mariadb slurm_acct_db <<END
CREATE TABLE given_runs (run bigint PRIMARY KEY, job int, array_job int, task bigint, login text, acct text, state int, status int,
  cpus int, submitted bigint, started bigint, ended bigint);
CREATE TABLE given_steps (run bigint, step int, started bigint, ended bigint, cpu_seconds int, megabytes bigint, PRIMARY KEY (run, step));
CREATE TABLE given_suspensions (run bigint, started bigint, ended bigint, PRIMARY KEY (run, started));
${given:?}

CREATE TABLE jobs AS SELECT job.*, run FROM simpl_job_table job, given_runs WHERE id_job = $job;
CREATE TABLE steps AS SELECT template.*, run, step FROM simpl_step_table template JOIN simpl_job_table USING (job_db_inx), given_steps
  WHERE id_job = $job AND step_name = 'batch';
UPDATE jobs JOIN given_runs given USING (run) JOIN simpl_assoc_table assoc ON user = login AND assoc.acct = given.acct
  SET job_db_inx = run, id_job = job, id_array_job = array_job, id_array_task = task, jobs.id_assoc = assoc.id_assoc,
  account = given.acct, jobs.state = given.state, exit_code = status, cpus_req = cpus, job_name = 'given',
  tres_alloc = concat('1=', cpus, ',2=8000,4=1'), time_submit = submitted, time_eligible = submitted, time_start = started, time_end = ended,
  time_suspended = (SELECT ifnull(sum(ended - started), 0) FROM given_suspensions WHERE given_suspensions.run = given.run);
UPDATE steps JOIN given_steps USING (run, step)
  SET job_db_inx = run, id_step = if(step < 0, id_step, step), time_start = started, time_end = ended,
  user_sec = cpu_seconds, user_usec = 0, sys_sec = 0, sys_usec = 0, tres_usage_in_tot = concat('2=', megabytes << 20);
INSERT INTO simpl_suspend_table (job_db_inx, id_assoc, time_start, time_end)
  SELECT run, id_assoc, started, ended FROM given_suspensions JOIN jobs USING (run);
ALTER TABLE jobs DROP run;
ALTER TABLE steps DROP run, DROP step;
INSERT INTO simpl_job_table SELECT * FROM jobs;
INSERT INTO simpl_step_table SELECT * FROM steps;
DROP TABLE jobs, steps, given_runs, given_steps, given_suspensions;
-- sreport counts only the time in which the cluster was there.
UPDATE simpl_event_table SET time_start = ${from:?} WHERE node_name = '' ORDER BY time_start LIMIT 1;
END
sacctmgr -i rollup "$(date -d "@$from" +%FT%T)" "$(date +%FT%H:00:00)" >/dev/null
