#!/bin/bash
# What a cloud's API is to a head: it switches the compute nodes on and off. Its socket is in a folder of /home that
# only root can enter. A request is one line, and switch.py says what the answers mean.

up_switch() {
  if ! running switch; then
    mkdir -p switch home/.hpc
    install -d -m 0700 home/.hpc/switch
    start switch bash launcher/parts switch
  fi
  await switch up 10
}

# A line for each node: its name, its state, since when, and its id.
describe_nodes() {
  local node state id
  for node in nodes/*; do
    [ -s "$node/address" ] || continue
    state=halted id=''
    if running "$node"; then state=on; elif [ -e "$node/off" ]; then state=off; fi
    [ ! -e "$node/id" ] || id=$(<"$node/id")
    echo "${node#*/} $state $(stat -c %Y "$node/log") $id"
  done
}

has_room_for() { [ "$(awk '/^MemAvailable/ { print $2 }' /proc/meminfo)" -gt $((256 << 10)) ]; }

is_compute_node() { [[ $1 =~ ^[a-z0-9-]+$ ]] && [ -s "nodes/$1/address" ] && ! grep -qwF "$(<"nodes/$1/address")" forward/route; }

answer() {
  local request=$1 node=$2
  if [ "$request" = status ]; then
    describe_nodes
  elif ! is_compute_node "$node"; then
    fail "There is no such compute node."
  elif [ "$request" = log ]; then
    tail -n 100 "nodes/$node/log"
  elif [ "$request" = off ]; then
    touch "nodes/$node/off"
    stop "nodes/$node"
  elif has_room_for "$node"; then
    start_node "$node"
  else
    echo full
  fi
  echo ok
}

# socat drops the last words of a program that fails, so this never does.
serve() {
  local request node
  cd "$CLUSTER_DIR" || exit
  read -r request node
  answer "$request" "$node" 2>&1 &
  wait $! || true
}
