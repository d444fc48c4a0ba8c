#!/bin/bash
# A node's steps in a change of the munge key. It runs as root, among that node's files.
set -euo pipefail

# The processes that were stopped here, and not by Slurm.
frozen=/run/hpc-frozen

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
  rm -f $frozen
  srun_sockets | awk '{ sockets[$1]++; owners[$4]++; if ($3 == "LISTEN") port[$1] = $4 }
    END { for (pid in port) if (sockets[pid] == 1 && owners[port[pid]] == 1) print port[pid] }' |
    while read -r port; do (: <"/dev/tcp/127.0.0.1/$port") 2>/dev/null || true; done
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
