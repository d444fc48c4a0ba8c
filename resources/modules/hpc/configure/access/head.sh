#!/bin/bash
# Gives the head, and through it each compute node, its keys and people. It runs as root, among the unpacked files.
#
# /etc/hpc/behind has a file for each node that has not got them yet, with the host key that the node last had.
# A node that is asleep is not behind: it fetches them as it boots.
set -euo pipefail
cd "$(dirname "$0")"
trap 'rm -rf "$PWD"' EXIT
umask 022
exec 9>/run/hpc-access.lock
flock 9
date

# shellcheck source=/dev/null
source head/settings
# shellcheck source=SCRIPTDIR/nodes.sh
source nodes.sh
# shellcheck source=SCRIPTDIR/munge.sh
source munge.sh
# shellcheck source=/dev/null
source /etc/hpc/home.sh
behind=/etc/hpc/behind
node_key=/etc/hpc/node_host_key.pub
private=/etc/hpc/power-private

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
    grep -qxF "${node##*/}" <(awake <nodes) || rm -f "$node"
  done
  for node in "${reached[@]}"; do
    [ -e "$behind/$node" ] || echo "$node $(<$node_key)" >"$behind/$node"
  done
}

# The nodes that this very apply makes. They may not be up yet, and their own set-up brings all that they need.
newcomers() { grep -vxFf /etc/hpc/named hosts | cut -d' ' -f2 || true; }

# They get the munge key that the head has when they ask.
keep_for_sleeping_nodes() {
  install -d -m 0700 $private
  rm -rf $private/access.new $private/access.old
  cp -r compute $private/access.new
  rm $private/access.new/munge.key
  [ ! -e $private/access ] || mv $private/access $private/access.old
  mv $private/access.new $private/access
  rm -rf $private/access.old
}

# The old one is revoked after this step, so the new one must have worked.
take_credential() {
  install -m 0600 credential $private/credential.new
  if [ -e $private/credential ] && [ -e /etc/hpc/power/config.json ] && ! cmp -s credential $private/credential; then
    /usr/sbin/hpc-power check $private/credential.new
  fi
  mv $private/credential.new $private/credential
}

mkdir -p $behind
touch /etc/hpc/named
reached=()
# The first time, the nodes have it all from their user data and their set-up.
[ ! -e $node_key ] || mapfile -t reached < <(grep -vxFf <(newcomers) nodes | awake)
note_all_as_behind
install -m 0644 hosts /etc/hpc/named
install -m 0644 compute/host_key.pub $node_key
{ echo "* $(<$node_key)" && find $behind -type f -exec cat {} +; } >known_hosts

(cd head && bash node.sh) 9>&-
if [ -s credential ] || [ -d $private ]; then keep_for_sleeping_nodes; fi
bash logins.sh 9>&-
keep_records
! grep -q '^LABEL=hpc-home .*usrjquota' /etc/fstab || bash /etc/hpc/quota.sh 9>&- || echo "The quotas of /home were not set." >&2
# A database that is down must not stand in the way of a renewal, so after a while that goes on by itself.
[ ! -e /etc/hpc/accounting ] || timeout --foreground 20 setsid --fork --wait bash /etc/hpc/enrol.sh 9>&- || true

if is_munge_changing; then
  keep_nodes_that run node.sh
  change_munge_key
else
  keep_nodes_that run node.sh --with-munge
fi
cmp -s newest_key login/in_use || keep_nodes_that take_newest_key

for node in "${reached[@]}"; do rm -f "$behind/$node"; done
keep_records
[ ! -s credential ] || take_credential
