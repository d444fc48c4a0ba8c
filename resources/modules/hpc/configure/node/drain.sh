#!/bin/bash
# Getting all jobs off the nodes, for a change that they could not outlive. setup.sh sources it on the head.

nodes_with_reason() { sinfo --noheader --Node --format='%N %E' | sed -n "s/ $1\$//p" | sort -u | paste -sd,; }

# A node that is out of service keeps its own reason, and stays out.
# On Slurm 24.11 one in service may have a reason too. A drain would end the jobs of one that is powering up.
drain_nodes() {
  local nodes
  nodes=$(sinfo --noheader --Node --format='%N %T' | awk '$2 !~ /^(down|drain|fail|inval|future|reboot|(alloc|mix).*[#~])/ { print $1 }' |
    sort -u | paste -sd,)
  [ -z "$nodes" ] || scontrol update NodeName="$nodes" State=DRAIN Reason="$DRAIN_REASON"
}

give_up_draining() {
  local nodes
  nodes=$(nodes_with_reason "$DRAIN_REASON")
  [ -z "$nodes" ] || scontrol update NodeName="$nodes" State=RESUME
  exit 1
}

# Each compute node resumes itself once its slurmd has the new settings.
wait_for_running_jobs() {
  local jobs
  trap give_up_draining HUP INT TERM
  while true; do
    drain_nodes
    jobs=$(squeue --all --noheader --states=RUNNING,SUSPENDED,CONFIGURING,COMPLETING --format=%i)
    [ -n "$jobs" ] || break
    sleep 2
  done
  trap - HUP INT TERM
}
