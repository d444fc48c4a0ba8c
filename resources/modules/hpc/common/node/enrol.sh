#!/bin/bash
# Puts each person whom accounting does not know yet into the account "main". It runs on the head.
set -euo pipefail

known=$(sacctmgr --noheader --parsable2 show user format=user)
new=$(getent passwd | awk -F: '$3 >= 2000 && $3 < 60000 { print $1 }' | grep -vxF "$known" | paste -sd,) || true
[ -n "$new" ] || exit 0
[ -n "$(sacctmgr --noheader show account main)" ] || sacctmgr --immediate add account main
sacctmgr --immediate add user "$new" account=main
