#!/bin/bash
# munged holds one key, and an srun fails while keys differ. So work is paused while all nodes change theirs.
# head.sh sources it.

# What was paused, written down first: "partition NAME STATE" and "job ID". It outlives a crash of the head.
paused=/etc/hpc/paused

is_munge_changing() { [ -e $paused ] || ! cmp -s head/munge.key /etc/munge/munge.key; }

has_controller() { pgrep -x slurmctld >/dev/null; }

# An array's task goes by its own id, as the array's would mean all of them. A heterogeneous job goes as a whole.
jobs_that_are() { squeue --all --noheader --states="$1" --format='%T %i' | sed -n "s/^$1 \([^+]*\).*/\1/p" | sort -u; }

nodes_with_jobs() {
  squeue --all --noheader --states=RUNNING,SUSPENDED,CONFIGURING --format=%N | sort -u |
    xargs -r -n 1 scontrol show hostnames | sort -u
}

# Those on the standard input that have dropped out. One that is asleep gets the key as it boots.
not_reached() { awake | grep -vxFf <(printf '%s\n' "${reached[@]}") || true; }

# A node that keeps the old key is given up by the controller, and its jobs end.
require_busy_nodes_reached() {
  local busy missing
  busy=$(nodes_with_jobs)
  missing=$(not_reached <<<"$busy" | xargs)
  [ -z "$missing" ] || { echo "The munge key stays as it is: $missing has jobs, and does not answer." && return 1; }
}

# Without the controller nobody can pause a job, or say where one runs.
require_no_jobs() {
  local missing
  keep_nodes_that run swap_munge.sh has_no_jobs
  missing=$(not_reached <nodes | xargs)
  [ -z "$missing" ] || { echo "The munge key stays as it is: slurmctld is down, and $missing may have jobs." && return 1; }
}

# munge takes a credential only once.
prove_on_nodes() {
  munge --no-input >compute/credential
  keep_nodes_that run swap_munge.sh prove
}

# A node that has dropped out since it settled takes the new key by itself, in this time.
prove_on_busy_nodes() {
  local settled=("$@") missing deadline=$((SECONDS + 15))
  while missing=$(nodes_with_jobs | not_reached) && [ -n "$missing" ] && [ $SECONDS -lt $deadline ]; do
    sleep 1
    reached=("${settled[@]}")
    prove_on_nodes
  done
}

# Slurm would start a job there, which the node could not take. The mark goes once the node answers Slurm again.
shun_nodes_with_old_key() {
  sinfo --all --noheader --Node --responding --states=idle --format=%N | sort -u | not_reached |
    xargs -r -I NODE scontrol update NodeName=NODE State=NoResp || true
}

close_partitions() {
  local name state
  sinfo --all --noheader --format='%R %a' | sort -u | while read -r name state; do
    if [ "$state" = up ] || [ "$state" = drain ]; then
      echo "partition $name $state" >>$paused && sync $paused
      scontrol update PartitionName="$name" State=DOWN
    fi
  done
}

# Slurm launches a job within 30 s of the boot of its last node, and that would fail while keys differ.
has_job_to_launch() {
  local nodes
  for nodes in $(squeue --all --noheader --states=CONFIGURING --format=%N | sort -u); do
    grep -qxFf <(sleeping_nodes) <(scontrol show hostnames "$nodes") || return 0
  done
  return 1
}

await_launches() {
  local deadline=$((SECONDS + 90))
  while has_job_to_launch && [ $SECONDS -lt $deadline ]; do sleep 1; done
}

# A job that is still starting cannot be suspended yet.
suspend_jobs() {
  local jobs deadline=$((SECONDS + 60))
  while true; do
    jobs=$(jobs_that_are RUNNING)
    [ -n "$jobs" ] || return 0
    [ $SECONDS -lt $deadline ] || { echo "These jobs cannot be suspended: $(xargs <<<"$jobs")" && return 1; }
    xargs printf 'job %s\n' <<<"$jobs" >>$paused && sync $paused
    xargs -n 500 scontrol suspend <<<"$jobs" || sleep 1
  done
}

# scontrol also fails for a job that has ended meanwhile, so what counts is what is still suspended.
resume_jobs() {
  local suspended jobs deadline=$((SECONDS + 60))
  while true; do
    suspended=$(jobs_that_are SUSPENDED) || return
    jobs=$(sed -n 's/^job //p' $paused | sort -u | comm -12 - <(echo "$suspended"))
    [ -n "$jobs" ] || return 0
    [ $SECONDS -lt $deadline ] || { echo "These jobs cannot be resumed: $(xargs <<<"$jobs")" && return 1; }
    xargs -n 500 scontrol resume <<<"$jobs" || sleep 1
  done
}

restore_work() {
  local name state
  resume_jobs || return
  keep_nodes_that run swap_munge.sh thaw
  sed -n 's/^partition //p' $paused | while read -r name state; do
    scontrol update PartitionName="$name" State="$state"
  done
  rm $paused
}

change_munge_key() {
  local old_credential='' settled
  cmp -s head/munge.key /etc/munge/munge.key || old_credential=$(munge --no-input --ttl 3600 || true)
  if has_controller; then
    touch $paused
    trap '[ ! -e $paused ] || restore_work || true; rm -rf "$PWD"' EXIT
    close_partitions
    await_launches
    suspend_jobs
    # The first round may start tasks on other nodes, which the second stops.
    keep_nodes_that run swap_munge.sh settle
    keep_nodes_that run swap_munge.sh settle
    require_busy_nodes_reached
  else
    require_no_jobs
  fi

  settled=("${reached[@]}")
  (cd head && bash swap_munge.sh swap) 9>&- &
  keep_nodes_that run swap_munge.sh swap
  wait
  cmp head/munge.key /etc/munge/munge.key
  prove_on_nodes

  if has_controller; then
    prove_on_busy_nodes "${settled[@]}"
    shun_nodes_with_old_key
    restore_work
  fi
  if [ -n "$old_credential" ] && unmunge <<<"$old_credential" >/dev/null 2>&1; then
    echo "munge still accepts the old key." && return 1
  fi
}
