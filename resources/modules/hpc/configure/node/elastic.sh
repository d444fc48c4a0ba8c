#!/bin/bash
# `on` makes this compute node one that may be switched off, and `off` ends that. After each boot such a node has
# no admin's key, and starts no slurmd, until pull.py has brought it up to date.
set -euo pipefail

mark=/etc/hpc/elastic
accepted=/etc/ssh/admin_keys/$(id -un 2000)
until_reboot=/run/hpc-admin-keys
units=/etc/systemd/system

has_systemd() { [ -d /run/systemd/system ]; }

add_units() {
  cat >$units/hpc-pull.service <<'END'
[Unit]
Description=Fetch keys, users, settings and software from the head, and then start slurmd
Wants=network-online.target ssh.service
After=network-online.target ssh.service munge.service

[Service]
ExecStart=/usr/bin/python3 -I /etc/hpc/pull.py boot
RemainAfterExit=yes

[Install]
WantedBy=multi-user.target
END
  printf '[Unit]\nConditionPathExists=/run/hpc-caught-up\n' >$units/slurmd.service.d/pull.conf
  systemctl enable hpc-pull
}

remove_units() {
  systemctl disable hpc-pull || true
  rm -f $units/hpc-pull.service $units/slurmd.service.d/pull.conf
  systemctl daemon-reload
}

# The first pull proves that the later ones will work.
on() {
  touch /run/hpc-caught-up
  python3 -I /etc/hpc/pull.py now
  touch $mark
  ! has_systemd || add_units
  if [ ! -L "$accepted" ]; then
    cp -p "$accepted" $until_reboot
    ln -sfn $until_reboot "$accepted"
  fi
}

off() {
  [ -e $mark ] || return 0
  install -m 0644 "$accepted" "$accepted.new"
  mv "$accepted.new" "$accepted"
  ! has_systemd || remove_units
  rm $mark
}

# It is called every few seconds where a shutdown ends the bill.
leave_if_lost() {
  local seen=/run/hpc-head-seen
  [ -e $seen ] || touch $seen
  [ -n "$(find $seen -mmin +1)" ] || return 0
  if timeout 5 scontrol ping | grep -q ' is UP'; then
    touch $seen
  elif [ -n "$(find $seen -mmin +30)" ] && ! pgrep -f '^slurmstepd: \['; then
    poweroff
  fi
}

"$1"
