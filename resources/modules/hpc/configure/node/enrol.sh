#!/bin/bash
# Puts each person whom accounting does not know yet into the account "main". It runs on the head, at each boot
# and when people change, and waits for a database that is down.
set -euo pipefail
cd /

# The controller tells the database of the cluster as it starts.
until sacctmgr --noheader show cluster 2>/dev/null | grep -q .; do
  [ -e /etc/hpc/accounting ] || exit 0
  sleep 1
done
exec 9>/run/hpc-enrol.lock
flock 9

known=$(sacctmgr --noheader --parsable2 show user format=user)
new=$(getent passwd | awk -F: '$3 >= 2000 && $3 < 60000 { print $1 }' | grep -vxF "$known" | paste -sd,) || true
[ -n "$new" ] || exit 0
[ -n "$(sacctmgr --noheader show account main)" ] || sacctmgr --immediate add account main
sacctmgr --immediate add user "$new" account=main
