#!/bin/bash
# Turns a fresh node into the head or a compute node. cloud-init runs it once.
set -euo pipefail
trap 'touch /etc/hpc/failed' ERR
set -o errtrace

# shellcheck source=/dev/null
source /etc/hpc/settings

name_the_nodes() {
  local a b c d first index address
  IFS=. read -r a b c d <<<"$FIRST_NODE"
  first=$((a << 24 | b << 16 | c << 8 | d))
  printf '127.0.0.1 localhost\n::1 localhost\n%s %s\n' "$HEAD_ADDRESS" "$HEAD_NAME"
  for ((index = 0; index < NODE_ROOM; index++)); do
    address=$((first + index))
    echo "$((address >> 24)).$((address >> 16 & 255)).$((address >> 8 & 255)).$((address & 255)) $NODE_PREFIX$((index + 1))"
  done
}

# Starts a service now, and at every boot.
enable_service() {
  if [ -d /run/systemd/system ]; then
    systemctl enable "$1"
    systemctl restart "$1"
  else
    echo "$1" >>/etc/hpc/services
    service "$1" start
  fi
}

name_the_nodes >/etc/hosts

if [ "$VIRTUAL_MACHINES" = true ]; then
  # shellcheck source=/dev/null
  source /etc/hpc/machine.sh
else
  enable_service ssh
fi

install -o munge -g munge -m 0400 /etc/hpc/munge.key /etc/munge/munge.key
rm /etc/hpc/munge.key
enable_service munge

if [ "$ROLE" = head ]; then
  chmod 0750 /home/*
  # Each renewal tries the old password on purpose. A refusal takes half a second, and not the usual two to four.
  sed -i -e '1i auth optional pam_faildelay.so delay=500000' -e '/^auth.*pam_unix\.so/s/$/ nodelay/' /etc/pam.d/common-auth
  install -m 0644 /etc/hpc/slurm.conf /etc/slurm/slurm.conf
  # slurmd insists on a cgroup plugin. That of version 2 needs systemd; this one touches nothing unless it is used.
  [ "$VIRTUAL_MACHINES" = true ] || echo CgroupPlugin=cgroup/v1 >/etc/slurm/cgroup.conf
  enable_service slurmctld
else
  memory=$(awk '/^MemTotal/ { print int($2 / 1024 * 0.95) }' /proc/meminfo)
  # No blank in --conf survives both systemd and an init script, hence a variable of its own.
  printf 'SLURMD_OPTIONS="-Z --conf-server %s"\nNODE_CONF="CPUs=%s RealMemory=%s"\n' "$HEAD_NAME" "$CPUS" "$memory" >/etc/default/slurmd
  enable_service slurmd
fi

touch /etc/hpc/ready
