#!/bin/bash
# The head's part of the set-up: Slurm's configuration, which compute nodes fetch from it.
# Only the options named here and in accounting.sh are ever changed after the first boot. setup.sh sources it.

conf=/etc/slurm/slurm.conf
# shellcheck source=/dev/null
source /etc/hpc/accounting.sh

# An empty value removes the option.
set_option() {
  ! grep -qxF "$1=$2" $conf || return 0
  sed -i "/^$1=/Id" $conf
  [ -z "$2" ] || echo "$1=$2" >>$conf
}

has_limits() { grep -qi '^SelectTypeParameters=.*_Memory' $conf; }

wants_limits() {
  case $JOB_LIMITS in
  on) true ;;
  off) false ;;
  *) is_first_head || has_limits ;;
  esac
}

turn_limits_on() {
  if [ "$VIRTUAL_MACHINES" = true ]; then
    printf 'Constrain%s=yes\n' Cores Devices RAMSpace SwapSpace >/etc/slurm/cgroup.conf
    set_option ProctrackType proctrack/cgroup
    set_option TaskPlugin task/cgroup
  fi
  set_option SelectTypeParameters CR_CPU_Memory
}

turn_limits_off() {
  set_option ProctrackType proctrack/linuxproc
  set_option TaskPlugin task/none
  set_option DefMemPerCPU ''
  set_option SelectTypeParameters CR_CPU
}

# Where the head has other names than the one before it, the cluster keeps its own in Slurm.
name_the_head() {
  set_option SlurmctldHost "$HEAD_NAME"
  set_option MaxNodeCount "$NODE_ROOM"
  if [ -e /etc/hpc/accounting ]; then
    set_option AccountingStorageHost "$HEAD_NAME"
    sed -i "s/^DbdHost=.*/DbdHost=$HEAD_NAME/" "${dbd_conf:?}"
  fi
}

# Afresh, unless this very run has started it with the same settings.
start_controller() {
  [ "${started_with:-}" = "$(<$conf)" ] || enable_service slurmctld
  started_with=$(<$conf)
}

# The jobs of the head before it may be running.
take_over() {
  [ ! -e /etc/hpc/accounting ] || start_accounting
  if ! is_own_home; then
    rm -rf "${system:?}/power"
    sed -i -E '/^(Suspend|Resume)[a-z]*=/Id' $conf
    bash /etc/hpc/hold_queue.sh
  fi
  mark_home_as_own
  start_controller
}

if is_first_head; then
  install -m 0644 /etc/hpc/slurm.conf $conf
  name_the_head
elif is_new; then
  name_the_head
  take_over
elif ! pgrep -x slurmctld >/dev/null; then
  # As after a move to the volume.
  [ ! -e /etc/hpc/accounting ] || start_accounting
  start_controller
fi

if wants_limits && ! has_limits; then
  is_first_head || wait_for_running_jobs
  turn_limits_on
elif has_limits && ! wants_limits; then
  wait_for_running_jobs
  turn_limits_off
fi
if has_limits && ! grep -qi '^DefMemPerNode=' $conf; then
  set_option DefMemPerCPU "${MEMORY_PER_CPU:-$(($(memory_for_jobs) / CPUS))}"
fi

# A running step cannot follow a change in how its use is gathered.
if [ "$ACCOUNTING" = true ] && ! has_accounting; then
  is_first_head || wait_for_running_jobs
  turn_accounting_on
elif [ "$ACCOUNTING" = false ] && [ -e /etc/hpc/accounting ]; then
  wait_for_running_jobs
  turn_accounting_off
fi

# Debian testing builds Slurm without PMIx, and srun starts nothing where its default is missing.
if compgen -G '/usr/lib/*/slurm-wlm/mpi_pmix.so' >/dev/null; then
  set_option MpiDefault pmix
fi
# A node that is set down by hand stays down. rejoin.sh brings back one that has only rebooted.
set_option ReturnToService 1
# Slurm sets a node down whose reboot takes longer than this, which is a minute by default.
grep -qi '^ResumeTimeout=' $conf || set_option ResumeTimeout 900

if [ "$VIRTUAL_MACHINES" = true ]; then
  [ "$HAS_VOLUME" = true ] || give_controller_a_disk
  grep -qi '^GresTypes=' $conf || set_option GresTypes gpu
  # Each node lists its own devices there.
  [ -e /etc/slurm/gres.conf ] || echo 'Include /etc/hpc/gres.conf' >/etc/slurm/gres.conf
else
  # slurmd insists on a cgroup plugin. That of version 2 needs systemd; this one touches nothing unless it is used.
  echo CgroupPlugin=cgroup/v1 >/etc/slurm/cgroup.conf
  # Where slurmctld can remove it when it is asked to end, which tells supervisor.sh that it did not crash.
  set_option SlurmctldPidFile /var/lib/slurm/slurmctld.pid
fi

mark_home_as_own
start_controller

if [ -e /etc/hpc/accounting ]; then
  timeout 300 bash /etc/hpc/enrol.sh
fi
