#!/bin/bash
# A node's steps in a change of the munge key. It runs as root, among that node's files.
set -euo pipefail

# The processes that were stopped here, and not by Slurm.
frozen=/run/hpc-frozen
# From `settle` to `thaw` it holds this script, the old key and the new, for `follow`.
staged=/run/hpc-munge

# "PID STATE NAME" of all that descends from a slurmstepd.
job_processes() {
  ps -e -o pid=,ppid=,stat=,comm= | awk '
    { parent[$1] = $2; state[$1] = $3; name[$1] = $4 }
    END {
      for (pid in parent) {
        for (up = parent[pid]; up in parent && name[up] != "slurmstepd";) up = parent[up]
        if (name[up] == "slurmstepd" && name[pid] != "slurmstepd") print pid, state[pid], name[pid]
      }
    }'
}

signal() { xargs -r kill "-$1" 2>/dev/null || true; }

freeze() { job_processes | awk -v spared="${1:-}" '$2 !~ /^[TtZ]/ && $3 != spared { print $1 }' | tee -a $frozen | signal STOP; }

# "PID UNREAD STATE PORT" of each socket of a job's srun. One that has a step shares some with a child of its own.
srun_sockets() {
  awk 'NR == FNR { of_job[$1] = $3 == "srun"; next }
    { count = split($0, owners, "pid="); sub(/.*:/, "", $4) }
    { for (i = 2; i <= count; i++) if (of_job[owners[i] + 0]) print owners[i] + 0, $2, $1, $4 }' \
    <(echo none && job_processes) <(ss -Htanp)
}

# Lets each srun that has begun to talk go on alone. It fails unless all of them are idle, with nothing to read.
are_launchers_idle() {
  local launchers
  freeze srun
  launchers=$(srun_sockets | cut -d' ' -f1 | sort -u | paste -sd,)
  [ -n "$launchers" ] || return 0
  ps -o pid=,stat= -p "$launchers" | awk '$2 ~ /^T/ { print $1 }' | signal CONT
  [ -z "$(ps -L -o stat= -p "$launchers" | awk '!/^[SZ]/')" ] && [ -z "$(srun_sockets | awk '$2 > 0')" ]
}

# An srun that Slurm has stopped halfway through an exchange would finish it under the other key, and fail. So it
# finishes it now, with its tasks stopped and no new step allowed. One that never settles gets ten seconds.
settle() {
  local calm=0 deadline=$((SECONDS + 10))
  stage
  while [ $calm -lt 5 ] && [ $SECONDS -lt $deadline ]; do
    if are_launchers_idle; then calm=$((calm + 1)); else calm=0; fi
    sleep 0.1
  done
  [ $calm = 5 ] || { echo "An srun on $(hostname) has not settled:" && job_processes && srun_sockets; }
  freeze
}

# An srun that was refused a step has only one socket, and would wait there for minutes before it asks again.
thaw() {
  local port
  [ ! -e $frozen ] || grep -xFf <(job_processes | cut -d' ' -f1) $frozen | signal CONT || true
  rm -rf $frozen $staged
  srun_sockets | awk '{ sockets[$1]++; owners[$4]++; if ($3 == "LISTEN") port[$1] = $4 }
    END { for (pid in port) if (sockets[pid] == 1 && owners[port[pid]] == 1) print port[pid] }' |
    while read -r port; do (: <"/dev/tcp/127.0.0.1/$port") 2>/dev/null || true; done
}

use_key() {
  install -o munge -g munge -m 0400 "$1" /etc/munge/munge.key.new
  mv /etc/munge/munge.key.new /etc/munge/munge.key
  setsid --wait service munge restart </dev/null 8>&-
  munge --no-input >/dev/null
}

swap() { use_key munge.key; }

stage() {
  install -d -m 0700 $staged
  cmp -s munge.key /etc/munge/munge.key || cp /etc/munge/munge.key $staged/old.key
  cp munge.key $staged/new.key
  [ -e $staged/follow.sh ] || cp "$0" $staged/follow.sh
  setsid --fork flock --nonblock --close $staged/follow.sh bash $staged/follow.sh follow </dev/null >/dev/null 2>&1 8>&-
}

is_understood() { timeout 2 scontrol ping 2>/dev/null | grep -q ' is UP'; }

# A controller that is only slow understands neither.
try_other_key() {
  local present=$staged/old.key other=$staged/new.key
  [ -e $present ] || return 0
  if cmp -s $other /etc/munge/munge.key; then
    present=$staged/new.key other=$staged/old.key
  fi
  use_key $other
  is_understood || use_key $present
}

# Keeps the jobs alive where the head loses its way in halfway: the node takes the key that the controller
# understands, and thaws once its jobs are resumed.
follow() {
  local misses=0
  cd /
  while [ $SECONDS -lt 1800 ] && sleep 1 && [ -e $staged ]; do
    if is_understood; then misses=0; else misses=$((misses + 1)); fi
    if [ $misses -ge 3 ]; then
      misses=0
      alone try_other_key || true
    elif [ $misses = 0 ]; then
      alone thaw_if_resumed || true
    fi
  done
  rm -rf $staged
}

thaw_if_resumed() {
  [ -z "$(timeout 2 squeue --all --noheader --states=RUNNING --nodelist="$(hostname -s)")" ] || thaw
}

has_no_jobs() { [ -z "$(job_processes)" ]; }

alone() { { flock 8 && "$@"; } 8>/run/hpc-munge.lock; }

# The credential is the head's.
prove() { unmunge <credential >/dev/null && rm -f $staged/old.key; }

if [ "$1" = follow ]; then
  follow
else
  exec 8>/run/hpc-munge.lock
  flock 8
  "$1"
fi
