#!/bin/sh
# Unpacks what access.tf has sent, and runs head.sh in a session of its own: a lost link never cuts that short.
set -eu
umask 077
log=/var/log/hpc-access.log
work=$(mktemp -d -p /run/hpc-admin)

while read -r name content; do
  mkdir -p "$work/$(dirname "$name")"
  echo "$content" | base64 -d >"$work/$name"
done </run/hpc-admin/bundle
rm /run/hpc-admin/bundle /run/hpc-admin/send.sh

if ! sudo setsid --fork --wait sh -c "exec bash $work/head.sh </dev/null >>$log 2>&1"; then
  { echo "Keys and users were not set. The end of $log on $(hostname):" && sudo tail -n 8 $log; } | sed 's/^/hpc-log: /'
  exit 1
fi
