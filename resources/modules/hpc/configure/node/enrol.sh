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
if [ -n "$new" ]; then
  [ -n "$(sacctmgr --noheader show account main)" ] || sacctmgr --immediate add account main
  sacctmgr --immediate add user "$new" account=main
fi

# A controller that has started before a user's login was made, as on a new head, does not know their uid, and would refuse their jobs.
unknown=$(scontrol --oneliner show assoc_mgr flags=assoc | sed -n 's/.* UserName=\([^ (][^ (]*\)(4294967294) .*/\1/p') || true
[ -z "$(xargs -r getent passwd <<<"$unknown")" ] || scontrol reconfigure
