#!/bin/bash
# munged holds one key, and an srun fails while keys differ. So work is paused while all nodes change theirs.
# head.sh sources it.

# What was paused, written down first: "partition NAME STATE" and "job ID". It outlives a crash of the head.
paused=/etc/hpc/paused

is_munge_changing() { [ -e $paused ] || ! cmp -s head/munge.key /etc/munge/munge.key; }

has_controller() { pgrep -x slurmctld >/dev/null; }

jobs_that_are() { squeue --all --noheader --states="$1" --format=%A | sort; }

close_partitions() {
  local name state
  sinfo --all --noheader --format='%R %a' | sort -u | while read -r name state; do
    if [ "$state" = up ] || [ "$state" = drain ]; then
      echo "partition $name $state" >>$paused && sync $paused
      scontrol update PartitionName="$name" State=DOWN
    fi
  done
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

restore_work() {
  local name state
  sed -n 's/^job //p' $paused | sort -u | comm -12 - <(jobs_that_are SUSPENDED) | xargs -r -n 500 scontrol resume
  keep_nodes_that run swap_munge.sh thaw
  sed -n 's/^partition //p' $paused | while read -r name state; do
    scontrol update PartitionName="$name" State="$state"
  done
  rm $paused
}

change_munge_key() {
  local old_credential=''
  cmp -s head/munge.key /etc/munge/munge.key || old_credential=$(munge --no-input --ttl 3600 || true)
  if has_controller; then
    touch $paused
    trap '[ ! -e $paused ] || restore_work || true; rm -rf "$PWD"' EXIT
    close_partitions
    suspend_jobs
    # The first round may start tasks on other nodes, which the second stops.
    keep_nodes_that run swap_munge.sh settle
    keep_nodes_that run swap_munge.sh settle
  fi

  (cd head && bash swap_munge.sh swap) 9>&- &
  keep_nodes_that run swap_munge.sh swap
  wait
  cmp head/munge.key /etc/munge/munge.key
  munge --no-input >compute/credential
  keep_nodes_that run swap_munge.sh prove

  ! has_controller || restore_work
  if [ -n "$old_credential" ] && unmunge <<<"$old_credential" >/dev/null 2>&1; then
    echo "munge still accepts the old key." && return 1
  fi
}
