#!/bin/bash
# Runs on a compute node after slurmd has started, and ends once that has registered. Slurm keeps a node down
# that has rebooted, and the head drains all before it changes how jobs run. And a controller that crashes forgets its last
# five seconds, in which this node may have replaced another of its name. This ends those three, and no other.
# "Resumed" is what a stop gives a node in service that Slurm 24.11 has left with an old reason.
set -u

# shellcheck source=/dev/null
source /etc/hpc/settings
node=$(hostname -s)

has_registered() {
  local started
  [ -e /run/slurmd.pid ] || return
  record=$(SLURM_TIME_FORMAT=%s scontrol show node "$node" 2>/dev/null) || return
  started=$(sed -n 's/.*SlurmdStartTime=\([0-9]*\).*/\1/p' <<<"$record")
  [ "${started:-0}" -ge "$(stat -c %Y /run/slurmd.pid)" ]
}

until has_registered; do sleep 1; done
case $record in
*"Reason=Node unexpectedly rebooted "* | *"Reason=Resumed "* | *"Reason=$DRAIN_REASON "* | \
  *State=DOWN*"Reason=being removed by hpcdeck "*)
  scontrol update NodeName="$node" State=RESUME
  ;;
esac
