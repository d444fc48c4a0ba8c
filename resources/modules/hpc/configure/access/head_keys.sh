#!/bin/sh
# Lets the newest admin key into the head, and makes the head show the host key that is now in use.
# keys.tf puts `admin_key` and `host_key` before it.
set -eu
accepted=/etc/ssh/admin_keys/$(id -un)
shown=/etc/ssh/ssh_host_ed25519_key
next=/etc/ssh/hpc_next_host_key

# At first boot, the admin can log in a moment before they may use sudo.
timeout 60 sh -c 'until sudo -n true 2>/dev/null; do sleep 1; done'
grep -qxF "${admin_key:?}" "$accepted" || echo "$admin_key" | sudo tee -a "$accepted" >/dev/null

if ! sudo grep -qF "${host_key:?}" $shown.pub; then
  if ! sudo grep -qsF "$host_key" $next.pub; then
    echo 'hpc-log: The head lacks that host key. Apply with "host_keys" in key_versions.adding first.'
    exit 1
  fi
  sudo sh -c "trap '' HUP; cp -p $next $shown.new && mv $shown.new $shown && service ssh reload && cp $next.pub $shown.pub"
fi
