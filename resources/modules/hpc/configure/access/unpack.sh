#!/bin/sh
# Unpacks the bundle that a step has sent, and runs its script in a session of its own: a lost link never cuts that short.
# The step puts `script`, `log`, and for a `failure` how many `lines` of that log to show, before it.
set -eu
umask 077
work=$(mktemp -d -p /run/hpc-admin)

while read -r name content; do
  file=$work/$name
  [ -d "${file%/*}" ] || mkdir -p "${file%/*}"
  echo "$content" | base64 -d >"$file"
done </run/hpc-admin/bundle
rm /run/hpc-admin/bundle /run/hpc-admin/send.sh

if ! sudo setsid --fork --wait sh -c "exec bash $work/${script:?} </dev/null >>${log:?} 2>&1"; then
  { echo "${failure:?} The end of $log on $(hostname):" && sudo tail -n "${lines:?}" "$log"; } | sed 's/^\(hpc-log: \)*/hpc-log: /'
  exit 1
fi
