#!/bin/bash
# A node's steps in a change of the munge key. It runs as root, among that node's files.
set -euo pipefail

# Waits for a condition for ten seconds at most: a job that never settles must not keep the others paused.
await() {
  local deadline=$((SECONDS + 10))
  until "$@" || [ $SECONDS -ge $deadline ]; do sleep 0.05; done
}

job_processes() {
  local pids
  pids=$(scontrol listpids 2>/dev/null | awk '$1 ~ /^[0-9]+$/ { print $1 }' | paste -sd,) || true
  [ -z "$pids" ] || ps -o pid=,stat=,comm= -p "$pids" | awk '$3 != "slurmstepd"' || true
}

are_jobs_stopped() { [ -z "$(job_processes | awk '$2 !~ /^[TZt]/')" ]; }

# No thread of theirs is at work, and no message waits for them.
are_launchers_idle() {
  [ -z "$(ps -L -o stat= -p "$launchers" | grep -v '^[SZ]' || true)" ] &&
    [ -z "$(ss -Htanp | awk '/"srun"/ && $2 > 0')" ]
}

# An srun that was stopped halfway through an exchange would finish it under the other key. So each goes on alone,
# with its tasks stopped and no new step allowed, until it has nothing left to say.
settle() {
  await are_jobs_stopped
  launchers=$(job_processes | awk '$3 == "srun" { print $1 }' | paste -sd,)
  [ -n "$launchers" ] || return 0
  tr , ' ' <<<"$launchers" | xargs kill -CONT 2>/dev/null || true
  for _ in 1 2 3 4 5; do
    sleep 0.1
    await are_launchers_idle
  done
  tr , ' ' <<<"$launchers" | xargs kill -STOP 2>/dev/null || true
}

swap() {
  install -o munge -g munge -m 0400 munge.key /etc/munge/munge.key.new
  mv /etc/munge/munge.key.new /etc/munge/munge.key
  setsid --wait service munge restart </dev/null
  munge --no-input >/dev/null
}

# The credential is the head's.
prove() { unmunge <credential >/dev/null; }

"$1"
