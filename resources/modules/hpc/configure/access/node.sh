#!/bin/bash
# Gives one node its accounts, the admin's keys and its host keys. It runs as root, among that node's files.
# With --with-munge, a node that has missed a change of the munge key gets that too.
set -euo pipefail

# shellcheck source=/dev/null
source settings
next=/etc/ssh/hpc_next_host_key
next_conf=/etc/ssh/sshd_config.d/01-hpc-next-host-key.conf
sshd_has_changed=false

# Replaces file $3 whole, or not at all.
put() { install -m "$1" "$2" "$3.new" && mv "$3.new" "$3"; }

put_host_key() {
  ! cmp -s "$1" "$2" || return 0
  put 0600 "$1" "$2"
  put 0644 "$1.pub" "$2.pub"
  sshd_has_changed=true
}

# A client that knows only the new key gets as far as being asked who it is.
prove_next_host_key() {
  local said
  echo "* $(<$next.pub)" >known_hosts
  said=$(ssh -F none -n -o ProxyCommand="/usr/sbin/sshd -i -f /dev/null -h $next" -o UserKnownHostsFile=known_hosts \
    -o StrictHostKeyChecking=yes -o BatchMode=yes -o PreferredAuthentications=none localhost true 2>&1) || true
  [[ $said = *"Permission denied"* ]] || { echo "sshd cannot show the new host key: $said" && return 1; }
}

bash accounts.sh
# On an elastic node that is a link into /run, and pull.py notes what it has last fetched.
rm -f /etc/hpc/pull/access.digest
cmp -s admin_keys "/etc/ssh/admin_keys/$ADMIN" || put 0644 admin_keys "$(realpath "/etc/ssh/admin_keys/$ADMIN")"
if [ -e own.pem ]; then
  mkdir -p /etc/hpc/pull
  put 0600 own.pem /etc/hpc/pull/own.pem
  put 0600 peer.pem /etc/hpc/pull/peer.pem
fi

# sshd shows its first key, and tells of the second. So OpenSSH's clients learn that before it is used.
put_host_key host_key /etc/ssh/ssh_host_ed25519_key
if [ -e next_host_key ]; then
  put_host_key next_host_key $next
  echo "HostKey $next" >$next_conf
  prove_next_host_key
elif [ -e $next ]; then
  rm -f $next_conf $next.pub $next
  sshd_has_changed=true
fi
if $sshd_has_changed; then
  service ssh reload
fi

if [ "${1:-}" = --with-munge ] && ! cmp -s munge.key /etc/munge/munge.key; then
  bash swap_munge.sh swap
  # It has given up on the controller, or been given up on.
  setsid --wait service slurmd restart </dev/null
fi
# It may have been lost halfway through such a change.
if [ "${1:-}" = --with-munge ] && [ -e /run/hpc-frozen ]; then
  bash swap_munge.sh thaw
fi
