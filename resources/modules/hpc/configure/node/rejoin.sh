#!/bin/bash
# Runs on a compute node after slurmd has started, and ends once that has registered. It resumes the node
# where it is out of service only for a reboot, a crash, or a change of how jobs run. Any other reason stays.
# With the argument `before`, it runs before slurmd starts.
set -u

# shellcheck source=/dev/null
source /etc/hpc/settings
node=$(hostname -s)

read_node() {
  record=$(SLURM_TIME_FORMAT=%s scontrol show node "$node" 2>/dev/null) || return
  state=$(sed -n 's/^   State=\([^ ]*\).*/\1/p' <<<"$record")
  reason=$(sed -n 's/^   Reason=\(.*\) \[[^]]*\]$/\1/p' <<<"$record")
  # Without what Slurm appends to it.
  given=$(sed -E 's/( : (reboot (issued|complete|timed out)|Not responding))+$//' <<<"$reason")
}

has_registered() {
  local started
  [ -e /run/slurmd.pid ] && read_node || return
  started=$(sed -n 's/.*SlurmdStartTime=\([0-9]*\).*/\1/p' <<<"$record")
  [ "${started:-0}" -ge "$(stat -c %Y /run/slurmd.pid)" ]
}

is_down() { [[ $state == DOWN* ]]; }
is_drained() { [[ $state == *DRAIN* || $state == *FAIL* ]]; }

should_resume() {
  case $given in
  "$DRAIN_REASON" | *"reboot by hpcdeck") true ;;
  "Reboot ASAP" | "reboot requested") [[ $reason == *"reboot timed out" ]] ;;
  # A controller that crashes forgets its last five seconds, in which this node may have replaced another.
  "being removed by hpcdeck") is_down ;;
  "Node unexpectedly rebooted" | Resumed) ! is_drained ;;
  *) ! is_drained && [[ $reason == *"Not responding" ]] ;;
  esac
}

# Slurm 24.11 keeps the reason of a node that was resumed, and keeps it again when it sets the node down for
# rebooting. That would pass for a node that was set down by hand, so such a reason becomes "Resumed".
if [ "${1-}" = before ]; then
  export SLURM_CONF_SERVER=$HEAD_NAME
  if read_node && [ -n "$reason" ] && ! is_down && ! is_drained && [[ $state != *REBOOT* ]]; then
    scontrol update NodeName="$node" Reason=Resumed
  fi
  exit
fi

until has_registered; do sleep 1; done
if [[ $state == *REBOOT* ]] || { ! is_down && ! is_drained; }; then
  exit
elif should_resume; then
  scontrol update NodeName="$node" State=RESUME Reason=Resumed
elif [[ $reason == *" : reboot "@(issued|complete) && $given != "rolling maintenance" ]]; then
  # scontrol strips one pair of quotes.
  scontrol update NodeName="$node" Reason="\"$given\""
fi
