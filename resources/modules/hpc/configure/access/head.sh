#!/bin/bash
# Gives the head, and through it each compute node, its keys and people. It runs as root, among the unpacked files.
#
# /etc/hpc/behind has a file for each node that has not got them yet, with the host key that the node last had.
set -euo pipefail
cd "$(dirname "$0")"
trap 'rm -rf "$PWD"' EXIT
umask 022
exec 9>/run/hpc-access.lock
flock 9
date

# shellcheck source=/dev/null
source head/settings
# shellcheck source=SCRIPTDIR/munge.sh
source munge.sh
# shellcheck source=/dev/null
source /etc/hpc/home.sh
behind=/etc/hpc/behind
node_key=/etc/hpc/node_host_key.pub
nodes_at_once=32

ssh_with() {
  timeout 120 ssh -F none -l "$ADMIN" -o BatchMode=yes -o ConnectTimeout=8 -o IdentitiesOnly=yes -o LogLevel=ERROR \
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

# Runs script $1 of the compute nodes' files on the node that is named last.
# shellcheck disable=SC2016
run() {
  local key keys=() unpack='cd "$(mktemp -d -p /run)" && trap "rm -rf $PWD" EXIT && tar -x --no-same-owner && chmod 700 .'
  for key in login/*; do keys+=(-i "$key"); done
  tar -c -C compute . | ssh_with "${keys[@]}" "${*: -1}" "sudo sh -c '$unpack && bash ${*:1:$#-1}'"
}

take_newest_key() { ssh_with -n -i newest_key "$1" true; }

note_all_as_behind() {
  local node
  for node in "$behind"/*; do
    grep -qxF "${node##*/}" nodes || rm -f "$node"
  done
  for node in "${reached[@]}"; do
    [ -e "$behind/$node" ] || echo "$node $(<$node_key)" >"$behind/$node"
  done
}

# The nodes that this very apply makes. They may not be up yet, and their own set-up brings all that they need.
newcomers() { grep -vxFf /etc/hpc/named hosts | cut -d' ' -f2 || true; }

mkdir -p $behind
touch /etc/hpc/named
reached=()
# The first time, the nodes have it all from their user data and their set-up.
[ ! -e $node_key ] || mapfile -t reached < <(grep -vxFf <(newcomers) nodes)
note_all_as_behind
install -m 0644 hosts /etc/hpc/named
install -m 0644 compute/host_key.pub $node_key
{ echo "* $(<$node_key)" && find $behind -type f -exec cat {} +; } >known_hosts

(cd head && bash node.sh) 9>&-
bash logins.sh 9>&-
keep_records
# A database that is down must not stand in the way of a renewal, so after a while that goes on by itself.
[ ! -e /etc/hpc/accounting ] || timeout --foreground 20 setsid --fork --wait bash /etc/hpc/enrol.sh 9>&- || true

if is_munge_changing; then
  keep_nodes_that run node.sh
  change_munge_key
else
  keep_nodes_that run node.sh --with-munge
fi
cmp -s newest_key login/in_use || keep_nodes_that take_newest_key

for node in "${reached[@]}"; do rm "$behind/$node"; done
keep_records
