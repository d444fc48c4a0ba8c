#!/bin/bash
# How a step on the head reaches the compute nodes, with the admin's key that it was sent.

# It has a file for each elastic node that is off, or has not yet caught up after its boot.
sleeping=/var/lib/hpc-system/power/asleep
nodes_at_once=32

ssh_with() {
  timeout "${time_on_node:-120}" ssh -F none -l "$ADMIN" -o BatchMode=yes -o ConnectTimeout=8 -o IdentitiesOnly=yes -o LogLevel=ERROR \
    -o ServerAliveInterval=5 -o ServerAliveCountMax=3 \
    -o StrictHostKeyChecking=yes -o UpdateHostKeys=no -o UserKnownHostsFile="$PWD/known_hosts" "$@" 9>&-
}

# Runs a command for each node in `reached`, and keeps there those for which it succeeds.
keep_nodes_that() {
  local node
  mapfile -t reached < <(
    for node in "${reached[@]}"; do
      while [ "$(jobs -pr | wc -l)" -ge $nodes_at_once ]; do wait -n || true; done
      if "$@" "$node" >&2; then echo "$node"; else echo "$node stays behind." >&2; fi &
    done
    wait
  )
}

sleeping_nodes() { [ ! -d $sleeping ] || ls $sleeping; }

# Those on the standard input that are not asleep.
awake() { grep -vxFf <(sleeping_nodes) || true; }
