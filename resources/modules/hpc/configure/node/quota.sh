#!/bin/bash
# Limits what each person may store in /home, on a head that is a whole machine. It runs with the head's set-up, and when people change.
set -euo pipefail
# shellcheck source=/dev/null
source /etc/hpc/settings
options=usrjquota=aquota.user,jqfmt=vfsv1

is_on() { [[ $(quotaon --print-state --user /home 2>/dev/null) = *'is on' ]]; }

# The file system itself stays as it is, so that a kernel without quotas can still mount it.
turn_on() {
  grep -q "^LABEL=hpc-home .*$options" /etc/fstab || sed -i "/^LABEL=hpc-home /s/nofail/nofail,$options/" /etc/fstab
  mount -o "remount,$options" /home
  quotacheck --create-files --user --no-remount --format=vfsv1 /home
  quotaon --user /home
}

if [ -n "$HOME_QUOTA_GB" ]; then
  is_on || turn_on
  limit=$((HOME_QUOTA_GB << 20))
  getent passwd | awk -F: -v limit=$limit '$3 > 2000 && $3 < 60000 { print $1, limit, limit, 0, 0 }' | setquota --user --batch /home
elif is_on; then
  quotaoff --user /home
  sed -i "/^LABEL=hpc-home /s/,$options//" /etc/fstab
fi
