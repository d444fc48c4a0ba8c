#!/bin/bash
# Runs as root on the head of a local cluster with accounting, and gives its database $1 ended jobs, spread over the
# last $2 days. They are copies of one real job and its step, with other owners, sizes, lengths and ends.
set -euo pipefail
count=$1
seconds=$(($2 * 86400))
people() { getent passwd | awk -F: -v field="$1" '$3 >= 2000 && $3 < 60000 { print "\047" $field "\047" }' | paste -sd,; }
uids=$(people 3)
users=$(tr , '\n' <<<"$uids" | wc -l)

job=$(sbatch --parsable --wait -D /tmp -o /dev/null --wrap 'sleep 1')
until sacct -n -j "$job.batch" -o state | grep -q COMPLETED; do sleep 0.2; done

mariadb slurm_acct_db <<END
CREATE TABLE jobs AS SELECT job.*, seq, 1 << crc32(seq) % 6 AS cpus FROM simpl_job_table job, seq_1_to_$count WHERE id_job = $job;
CREATE TABLE steps AS SELECT step.*, seq, cpus FROM simpl_step_table step JOIN jobs USING (job_db_inx);
UPDATE jobs SET job_db_inx = seq + 10000, id_job = seq + 10000,
  id_user = elt(1 + floor(sqrt(crc32(-seq) % ($users * $users))), $uids),
  job_name = concat('run-', seq % 700), tres_alloc = concat('1=', cpus, ',2=', cpus * 2000, ',4=1'),
  time_end = unix_timestamp() - $seconds + $seconds * pow(seq / $count, 0.7), time_start = time_end - crc32(seq * 3) % 14400,
  time_submit = time_start - crc32(seq * 5) % (300 + time_end div 86400 % 3 * 600), time_eligible = time_submit,
  state = if(seq % 9 = 0, 5, 3), exit_code = if(seq % 9 = 0, 256, 0);
UPDATE jobs LEFT JOIN simpl_assoc_table assoc ON user = elt(field(id_user, $uids), $(people 1)) AND is_def
  SET jobs.id_assoc = ifnull(assoc.id_assoc, 0), account = acct;
ALTER TABLE jobs ADD PRIMARY KEY (seq);
UPDATE steps JOIN jobs USING (seq) SET steps.job_db_inx = jobs.job_db_inx, steps.time_start = jobs.time_start,
  steps.time_end = jobs.time_end, user_sec = (jobs.time_end - jobs.time_start) * jobs.cpus * (3 + id_user % 4 + seq % 4) / 10,
  tres_usage_in_tot = concat('2=', jobs.cpus * (1 + id_user % 5 + seq % 3) * 250000000);
ALTER TABLE jobs DROP seq, DROP cpus;
ALTER TABLE steps DROP seq, DROP cpus;
INSERT INTO simpl_job_table SELECT * FROM jobs;
INSERT INTO simpl_step_table SELECT * FROM steps;
DROP TABLE jobs, steps;
-- sreport counts only the time in which the cluster was there.
UPDATE simpl_event_table SET time_start = time_start - $seconds WHERE node_name = '' ORDER BY time_start LIMIT 1;
END
