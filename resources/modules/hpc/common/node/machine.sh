#!/bin/bash
# The part of the set-up that only a whole machine needs: a firewall, packages, and /home over NFS.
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
    apt-get -o DPkg::Lock::Timeout=120 -o Dpkg::Options::=--force-confold install -y --no-install-recommends "$@"
}

# Instances have no security group, and the metadata service hands the munge key to anyone who asks.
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
END
  enable_service nftables
}

# Slurm's package has a fixed uid of its own; munge's has not.
fix_munge_uid() {
  getent passwd munge >/dev/null && return
  groupadd --system --gid 64031 munge
  useradd --system --uid 64031 --gid munge --home-dir /nonexistent --shell /usr/sbin/nologin munge
}

serve_home() {
  echo "/home $CLUSTER_CIDR(rw,sync,no_subtree_check)" >>/etc/exports
  enable_service nfs-server
}

mount_home() {
  echo "$HEAD_ADDRESS:/home /home nfs4 _netdev,nofail,retry=30 0 0" >>/etc/fstab
  systemctl daemon-reload
  retry mount /home
}

# After a reboot the head may come up last, so slurmd keeps trying.
keep_slurmd_trying() {
  mkdir -p /etc/systemd/system/slurmd.service.d
  cat >/etc/systemd/system/slurmd.service.d/hpc.conf <<'END'
[Unit]
ConditionPathExists=
After=munge.service
StartLimitIntervalSec=0

[Service]
Type=simple
ExecStartPre=/bin/sh -c 'mountpoint -q /home || mount /home'
ExecStart=
ExecStart=/usr/sbin/slurmd -D $SLURMD_OPTIONS --conf ${NODE_CONF}
Restart=on-failure
RestartSec=10
END
  systemctl daemon-reload
}

raise_firewall
fix_munge_uid
packages=(munge slurm-client openmpi-bin libopenmpi-dev gcc libc6-dev)
if [ "$ROLE" = head ]; then
  retry install_packages "${packages[@]}" slurmctld nfs-kernel-server
  serve_home
else
  retry install_packages "${packages[@]}" slurmd nfs-common
  mount_home
  keep_slurmd_trying
fi
