#!/bin/sh
# Waits for a node's first boot, and runs its set-up again where that has failed or is of another version.
# setup.tf puts `version` and `install_files` before it.
set -eu
log=/var/log/cloud-init-output.log

# hpcdeck shows the lines that start so.
fail() {
  { echo "$1 The end of $log on $(hostname):" && sudo tail -n 20 $log; } | sed 's/^/hpc-log: /'
  exit 1
}

timeout 1800 sh -c 'until [ -e /etc/hpc/ready ] || [ -e /var/lib/cloud/instance/boot-finished ]; do sleep 1; done' ||
  fail "The first boot has not ended after 30 minutes."
if grep -qsx "${version:?}" /etc/hpc/ready; then
  exit 0
fi
# It is shown before it is tried again, as the cause may need fixing first.
if [ ! -e /etc/hpc/ready ] && mkdir /var/lib/hpc-admin/failure-shown 2>/dev/null; then
  fail "The set-up failed at first boot."
fi

install_files
sudo sh -c "exec flock --close /run/hpc-setup.lock bash /etc/hpc/setup.sh </dev/null >>$log 2>&1" || fail "The set-up failed."
