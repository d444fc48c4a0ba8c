#!/bin/bash
# Makes a node the head or a compute node. cloud-init runs it at first boot, and the module runs it again
# over SSH after a failure, or when its settings change. Running jobs outlive it.
# With the argument `release`, it starts the slurmd of a node that has waited for its software.
# With `enable_service` or `disable_service` and a name, it does only that.
set -euo pipefail
trap 'touch /etc/hpc/failed' ERR
set -o errtrace

# shellcheck source=/dev/null
source /etc/hpc/settings

# What only a new node gets is the operator's to edit afterwards.
is_new() { [ ! -e /etc/hpc/ready ]; }

name_the_nodes() {
  local a b c d first index address
  IFS=. read -r a b c d <<<"$FIRST_NODE"
  first=$((a << 24 | b << 16 | c << 8 | d))
  printf '127.0.0.1 localhost\n::1 localhost\n%s %s\n' "$HEAD_ADDRESS" "$HEAD_NAME"
  for ((index = 0; index < NODE_ROOM; index++)); do
    address=$((first + index))
    printf '%s.%s.%s.%s %s\n' $((address >> 24)) $((address >> 16 & 255)) $((address >> 8 & 255)) \
      $((address & 255)) "$NODE_PREFIX$((index + 1))"
  done
}

# Starts a service afresh now, and at every boot.
enable_service() {
  if [ -d /run/systemd/system ]; then
    SYSTEMCTL_SKIP_SYSV=1 systemctl enable --no-reload "$1"
    systemctl restart "$1"
  elif grep -qsx "$1" /etc/hpc/services; then
    # A boot starts them in the order in which they were last started here.
    sed -i "/^$1\$/d" /etc/hpc/services
    echo "$1" >>/etc/hpc/services
    setsid --wait service "$1" restart
  else
    echo "$1" >>/etc/hpc/services
    setsid --wait service "$1" start
  fi
}

disable_service() {
  if [ -d /run/systemd/system ]; then
    SYSTEMCTL_SKIP_SYSV=1 systemctl disable --now "$1"
  else
    sed -i "/^$1\$/d" /etc/hpc/services
    service "$1" stop
  fi
}

# A package would start its daemon before that has its key and its data.
without_starting() {
  local status=0
  printf '#!/bin/sh\nexit 101\n' | install /dev/stdin /usr/sbin/policy-rc.d
  "$@" || status=$?
  rm /usr/sbin/policy-rc.d
  return $status
}

set_up_munge() {
  if [ -e /etc/hpc/munge.key ]; then
    install -o munge -g munge -m 0400 /etc/hpc/munge.key /etc/munge/munge.key
    rm /etc/hpc/munge.key
  fi
  enable_service munge
}

# Each renewal tries the old password on purpose. A refusal takes half a second, and not the usual two to four.
shorten_login_delay() {
  if ! grep -q pam_faildelay /etc/pam.d/common-auth; then
    sed -i -e '1i auth optional pam_faildelay.so delay=500000' -e '/^auth.*pam_unix\.so/s/$/ nodelay/' \
      /etc/pam.d/common-auth
  fi
}

memory_for_jobs() { awk '/^MemTotal/ { print int($2 / 1024 * 0.95) }' /proc/meminfo; }

# No blank in --conf survives both systemd and an init script, hence a variable of its own.
describe_node() {
  local conf memory
  memory=$(memory_for_jobs)
  # A local node has what it is said to have.
  if [ -n "$MEMORY_MB" ] && { [ "$VIRTUAL_MACHINES" = false ] || [ "$MEMORY_MB" -lt "$memory" ]; }; then
    memory=$MEMORY_MB
  fi
  conf="Feature=$FEATURES CPUs=$CPUS RealMemory=$memory"
  [ "$gpus" = 0 ] || conf+=" Gres=gpu:$gpus"
  printf 'SLURMD_OPTIONS="-Z --conf-server %s"\nNODE_CONF="%s"\n' "$HEAD_NAME" "$conf"
}

set_up_home() {
  if [ "$HAS_VOLUME" = true ] && { is_new || ! is_on_volume; }; then
    take_volume
  fi
  if [ "$VIRTUAL_MACHINES" = true ]; then
    [ "$HAS_VOLUME" = false ] || grow_volume
    serve_home
    [ "$HAS_VOLUME" = false ] || set_up_quotas
  fi
  ! is_first_head || chmod 0750 "$(getent passwd 2000 | cut -d: -f6)" "$(getent passwd 2001 | cut -d: -f6)"
}

case ${1:-} in
release) enable_service slurmd; rm /etc/hpc/held; exit ;;
*able_service) "$@"; exit ;;
esac

if [ "$ROLE" = head ]; then
  # shellcheck source=/dev/null
  source /etc/hpc/drain.sh && source /etc/hpc/home.sh
fi

gpus=0
if is_new; then
  name_the_nodes >/etc/hosts
fi
if [ "$VIRTUAL_MACHINES" = true ]; then
  # shellcheck source=/dev/null
  source /etc/hpc/machine.sh
elif is_new; then
  enable_service ssh
fi
if is_new; then
  set_up_munge
fi
# Debian testing confines Open MPI to the loopback interface, so ranks on two nodes could not talk.
mpi_settings=/etc/openmpi/openmpi-mca-params.conf
[ ! -e $mpi_settings ] || sed -i '/^btl_tcp_if_include=lo$/d' $mpi_settings

if [ "$ROLE" = head ]; then
  ! is_new || shorten_login_delay
  set_up_home
elif is_new; then
  describe_node >/etc/default/slurmd
fi
bash /etc/hpc/addresses.sh

if [ "$ROLE" = head ]; then
  # shellcheck source=/dev/null
  source /etc/hpc/controller.sh
elif is_new; then
  # Its package has enabled it.
  if [ ! -e /etc/hpc/held ]; then enable_service slurmd; else disable_service slurmd; fi
elif [ ! -e /etc/hpc/held ]; then
  sed -i -E "s/^NODE_CONF=\"(Feature=[^ ]* )?/NODE_CONF=\"Feature=$FEATURES /" /etc/default/slurmd
  enable_service slurmd
  # Where the controller is slow to answer, the copy that starts with slurmd goes on waiting.
  [[ -e /etc/hpc/elastic && ! -e /run/hpc-caught-up ]] || timeout 60 bash /etc/hpc/rejoin.sh || true
fi

if [ "$VIRTUAL_MACHINES" = false ]; then
  install /etc/hpc/supervisor.sh /etc/init.d/hpc-supervisor
  enable_service hpc-supervisor
fi

[ "$ROLE" != head ] || keep_records
rm -f /etc/hpc/failed
echo "$SETUP_VERSION" >/etc/hpc/ready
