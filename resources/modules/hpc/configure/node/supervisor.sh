#!/bin/bash
# A service for nodes without systemd. It starts a daemon again that has crashed, and leaves one alone that
# was asked to end: only a crash leaves the pid file behind.

# shellcheck source=/dev/null
source /etc/hpc/settings
own_pid=/run/hpc-supervisor.pid
reserve=/var/lib/slurm/reserve

revive() {
  local pid
  read -r pid 2>/dev/null <"$2" || return 0
  [ ! -d "/proc/$pid" ] || return 0
  rm -f "$2"
  service "$1" start
}

# Such a node cannot give the controller a disk of its own. Some room is set aside, and given up when all else is full.
tend_reserve() {
  local free_mb
  free_mb=$(($(stat -f -c '%a * %S' /var/lib/slurm) >> 20))
  if [ $free_mb -lt 2 ]; then
    rm -f $reserve
  elif [ $free_mb -gt 64 ] && [ ! -e $reserve ]; then
    fallocate -l 32M $reserve
  fi
}

watch() {
  if [ "$ROLE" = compute ]; then
    [[ ! -e /etc/hpc/elastic || -e /run/hpc-caught-up ]] || python3 -I /etc/hpc/pull.py boot &
    bash /etc/hpc/rejoin.sh &
  elif [ -e /etc/hpc/accounting ]; then
    bash /etc/hpc/enrol.sh &
  fi
  while true; do
    revive munge /run/munge/munged.pid
    if [ "$ROLE" = head ]; then
      tend_reserve
      revive hpc-power /run/hpc-power.pid
      revive slurmctld /var/lib/slurm/slurmctld.pid
      [ ! -e /etc/hpc/accounting ] || revive slurmdbd /var/lib/slurm/slurmdbd.pid
    else
      revive slurmd /run/slurmd.pid
      [[ ! -e /etc/hpc/elastic || $((++round % 5)) != 0 ]] || bash /etc/hpc/elastic.sh leave_if_lost
    fi
    sleep 2
  done
}

case $1 in
start) start-stop-daemon --start --oknodo --background --make-pidfile --pidfile $own_pid --startas "$0" -- watch ;;
stop) start-stop-daemon --stop --oknodo --quiet --remove-pidfile --pidfile $own_pid ;;
restart) "$0" stop && "$0" start ;;
watch) watch ;;
*) echo "Usage: service hpc-supervisor start|stop|restart" >&2 && exit 2 ;;
esac
