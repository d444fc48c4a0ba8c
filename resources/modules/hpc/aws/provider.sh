#!/bin/bash
# AWS's part of a machine's set-up. There is no NAT gateway: the head masquerades, and is the other nodes' way out.
set -euo pipefail
# shellcheck source=/dev/null
source /etc/hpc/settings

# A redirect would send a node to the VPC's router, which leads nowhere without a public address.
masquerade() {
  printf '%s\n' net.ipv4.ip_forward=1 'net.ipv4.conf.*.send_redirects=0' net.ipv4.conf.all.send_redirects=0 >/etc/sysctl.d/90-hpc.conf
  systemctl restart systemd-sysctl
  cat >/etc/hpc/masquerade.nft <<END
table ip hpc_nat {
  chain forward {
    type filter hook forward priority filter; policy drop;
    ct state established,related accept
    ip saddr $CLUSTER_CIDR ip daddr != 169.254.0.0/16 accept
  }
  chain postrouting {
    type nat hook postrouting priority srcnat;
    ip saddr $CLUSTER_CIDR ip daddr != $CLUSTER_CIDR masquerade
  }
}
END
}

# The metadata service and private networks stay with the VPC's router.
route_through_head() {
  local file network=${CLUSTER_CIDR%/*}
  for file in /run/systemd/network/*netplan*.network; do
    {
      printf '[Route]\nGateway=%s\nMetric=10\n' "$HEAD_ADDRESS"
      printf "[Route]\\nGateway=${network%.*}.$((${network##*.} + 1))\\nDestination=%s\\n" 169.254.0.0/16 10.0.0.0/8 172.16.0.0/12 192.168.0.0/16
    } | install -D -m 0644 /dev/stdin "/etc/systemd/network/${file##*/}.d/hpc.conf"
  done
  networkctl reload
}

is_reclaimed() {
  local api=http://169.254.169.254/latest
  curl -fsm 3 -X PUT -H 'X-aws-ec2-metadata-token-ttl-seconds: 30' -w '\n' $api/api/token |
    sed 's/^/X-aws-ec2-metadata-token: /' | curl -fsm 3 -H @- $api/meta-data/spot/instance-action
}

# AWS gives two minutes' notice. A shutdown would end the jobs as failed, and this requeues them.
# A node with such a reason returns to service by itself.
watch() {
  while sleep 5; do
    if [ ! -e /run/hpc-reclaimed ] && is_reclaimed; then
      scontrol update NodeName="$(hostname -s)" State=DOWN Reason="spot instance reclaimed : Not responding" && touch /run/hpc-reclaimed
    fi
    [ ! -e /etc/hpc/elastic ] || bash /etc/hpc/elastic.sh leave_if_lost || true
  done
}

start_watch() {
  printf '[Service]\nExecStart=/bin/bash /etc/hpc/provider.sh watch\nRestart=always\n[Install]\nWantedBy=multi-user.target\n' \
    >/etc/systemd/system/hpc-watch.service
  systemctl enable --now hpc-watch
}

if [ "${1:-}" = watch ]; then
  watch
elif [ "$ROLE" = head ]; then
  masquerade
else
  [ -e /etc/hpc/ready ] || route_through_head
  start_watch
fi
