#!/bin/bash
# The part of the set-up that only a whole machine needs: a firewall, packages, /home over NFS, GPUs,
# a disk for the controller, and systemd's units.
# setup.sh sources it, with the node's settings loaded.

export DEBIAN_FRONTEND=noninteractive

# The gateway, a mirror or the head may not be there yet.
retry() {
  local attempt
  for ((attempt = 1; attempt < 60; attempt++)); do
    "$@" && return
    sleep 10
  done
  "$@"
}

install_packages() {
  apt-get -o APT::Update::Error-Mode=any update &&
    without_starting apt-get -o DPkg::Lock::Timeout=120 -o Dpkg::Options::=--force-confold install -y --no-install-recommends "$@"
}

# An instance may have no security group, and the metadata service hands the munge key to anyone who asks.
# This comes first, so that no daemon is ever open to the outside.
raise_firewall() {
  command -v nft >/dev/null || retry install_packages nftables
  cat >/etc/nftables.conf <<END
flush ruleset
table inet hpc {
  chain input {
    type filter hook input priority filter; policy drop;
    ct state established,related accept
    iif lo accept
    ip saddr $CLUSTER_CIDR accept
    udp sport 67 udp dport 68 accept
    tcp dport 22 accept
  }
  chain output {
    type filter hook output priority filter; policy accept;
    ip daddr 169.254.169.254 meta skuid != 0 reject
    ip6 daddr fe80::a9fe:a9fe meta skuid != 0 reject
  }
}
include "/etc/hpc/*.nft"
END
  enable_service nftables
}

# Slurm's package has a fixed uid of its own; munge's has not.
fix_munge_uid() {
  getent passwd munge >/dev/null && return
  groupadd --system --gid 64031 munge
  useradd --system --uid 64031 --gid munge --home-dir /nonexistent --shell /usr/sbin/nologin munge
}

# Unless the file has that line already.
add_line() { grep -qsxF "$2" "$1" || echo "$2" >>"$1"; }

# The fsid keeps the nodes' open files valid under a new head. A restart would make them wait for 90 s.
serve_home() {
  local options=rw,sync,no_subtree_check
  [ "$HAS_VOLUME" = false ] || options+=,mountpoint,fsid=1
  ! grep -qsxF "/home $CLUSTER_CIDR($options)" /etc/exports || ! systemctl -q is-active nfs-server || return 0
  touch /etc/exports
  sed -i '\|^/home |d' /etc/exports
  echo "/home $CLUSTER_CIDR($options)" >>/etc/exports
  enable_service nfs-server
}

# Once the head has moved /home to the volume, the old mount leads nowhere.
mount_home() {
  add_line /etc/fstab "$HEAD_ADDRESS:/home /home nfs4 _netdev,nofail,retry=30 0 0"
  systemctl daemon-reload
  if [ "$HAS_VOLUME" = true ] && [ ! -e /etc/hpc/home-on-volume ] && grep -q ' /home nfs' /proc/mounts; then
    umount --lazy --no-canonicalize --internal-only /home
  fi
  grep -q ' /home nfs' /proc/mounts || retry mount /home
  [ "$HAS_VOLUME" = false ] || touch /etc/hpc/home-on-volume
}

# Ubuntu would upgrade and restart them by itself, under running jobs.
exempt_from_upgrades() {
  echo 'Unattended-Upgrade::Package-Blacklist { "slurm"; "libslurm"; "munge"; "libmunge"; };' >/etc/apt/apt.conf.d/90hpc
  # shellcheck disable=SC2016
  echo '$nrconf{override_rc}{qr(^(slurm|munge|mariadb|nfs-))} = 0;' |
    install -D -m 0644 /dev/stdin /etc/needrestart/conf.d/hpc.conf
}

# Without a volume, /home shares the head's disk. So the queue gets a file system of its own, whose room is taken beforehand.
# It leaves slurmctld stopped.
give_controller_a_disk() {
  local state=/var/lib/slurm/slurmctld image=/var/lib/slurm/slurmctld.img
  ! mountpoint -q $state || return 0
  systemctl stop slurmctld
  if [ ! -e $image ]; then
    install -m 0600 /dev/null $image.new
    mke2fs -q -t ext4 -m 0 -E lazy_itable_init=0,lazy_journal_init=0 -d $state $image.new 1G
    fallocate -l 1G $image.new
    mv $image.new $image
  fi
  add_line /etc/fstab "$image $state ext4 loop,nofail,X-fstrim.notrim 0 0"
  mount $state
  chown slurm:slurm $state
}

# The last of the disk is for root and the admin, so that a renewal still works when /home is full.
reserve_room_for_admin() {
  [ "$(findmnt -n -o FSTYPE /)" = ext4 ] || return 0
  tune2fs -m 3 -u 2000 "$(findmnt -n -o SOURCE /)"
  mount -o remount,resuid=2000 /
}

# NVIDIA's display and 3D controllers.
count_gpus() {
  local device count=0
  for device in /sys/bus/pci/devices/*; do
    if [ "$(<"$device/vendor")" = 0x10de ] && [[ $(<"$device/class") = 0x03* ]]; then
      count=$((count + 1))
    fi
  done
  echo $count
}

# slurmd needs the device files, which a driver makes only when it is first used.
declare_gpus() {
  local index
  gpus=$(count_gpus)
  for ((index = 0; index < gpus; index++)); do
    add_line /etc/hpc/gres.conf "Name=gpu File=/dev/nvidia$index"
    add_line /etc/tmpfiles.d/hpc-gpus.conf "c /dev/nvidia$index 0666 root root - 195:$index"
  done
  [ "$gpus" = 0 ] || systemd-tmpfiles --create hpc-gpus.conf
}

# The lines of the standard input are added to the service's unit.
restart_after_crash() {
  mkdir -p "/etc/systemd/system/$1.service.d"
  printf '[Unit]\nStartLimitIntervalSec=0\n\n[Service]\nRestart=on-failure\nRestartSec=5\n%s\n' "$(cat)" \
    >"/etc/systemd/system/$1.service.d/hpc.conf"
}

write_head_units() {
  local name
  for name in slurmctld slurmdbd mariadb nfs-server nfsdcld; do
    printf '[Unit]\nRequiresMountsFor=/home %s\n' "${system:?}" |
      install -D -m 0644 /dev/stdin "/etc/systemd/system/$name.service.d/hpc-volume.conf"
  done
  restart_after_crash slurmctld <<'END'
[Unit]
RequiresMountsFor=/var/lib/slurm/slurmctld
END
  restart_after_crash slurmdbd <<'END'
[Unit]
After=mariadb.service
Wants=hpc-enrol.service
END
  cat >/etc/systemd/system/hpc-enrol.service <<'END'
[Unit]
Description=Give an account in Slurm to people who were added while its database was down
After=slurmdbd.service
ConditionPathExists=/etc/hpc/accounting

[Service]
ExecStart=/bin/bash /etc/hpc/enrol.sh
END
}

# After a reboot the head may come up last, so slurmd keeps trying.
write_compute_units() {
  restart_after_crash slurmd <<'END'
Type=simple
ExecStartPre=/bin/sh -c 'mountpoint -q /home || mount /home'
ExecStartPre=-/usr/bin/timeout 20 /bin/bash /etc/hpc/rejoin.sh before
ExecStart=
ExecStart=/usr/sbin/slurmd -D $SLURMD_OPTIONS --conf ${NODE_CONF}

[Unit]
ConditionPathExists=
After=munge.service
Wants=hpc-rejoin.service
END
  cat >/etc/systemd/system/hpc-rejoin.service <<'END'
[Unit]
Description=Return this node to service in Slurm after a reboot
After=slurmd.service

[Service]
ExecStart=/bin/bash /etc/hpc/rejoin.sh
END
}

packages=(curl munge slurm-client openmpi-bin libopenmpi-dev gcc libc6-dev)
bash /etc/hpc/provider.sh
exempt_from_upgrades
if is_new; then
  raise_firewall
  fix_munge_uid
  if [ "$ROLE" = head ]; then
    retry install_packages "${packages[@]}" slurmctld nfs-kernel-server
  else
    retry install_packages "${packages[@]}" slurmd nfs-common
    declare_gpus
  fi
fi

touch /etc/hpc/gres.conf
restart_after_crash munge </dev/null
if [ "$ROLE" = head ]; then
  # shellcheck source=/dev/null
  source /etc/hpc/volume.sh
  reserve_room_for_admin
  write_head_units
else
  mount_home
  write_compute_units
fi
systemctl daemon-reload
