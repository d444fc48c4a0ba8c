#!/bin/bash
# Installs hpc-power on the head, and brings the elastic nodes that are on up to date. Where it is sent no program, no
# node is elastic any more: it wakes them all, and removes hpc-power. It runs as root, among the unpacked files.
set -euo pipefail
cd "$(dirname "$0")"
trap 'rm -rf "$PWD"' EXIT
umask 022
: >/var/log/hpc-power-step.log

# shellcheck source=/dev/null
source settings && source nodes.sh && source /etc/hpc/settings && source /etc/hpc/drain.sh
program=/etc/hpc/power
private=/etc/hpc/power-private
command=/usr/sbin/hpc-power

put() { install -D -m "$1" "$2" "$3.new" && mv "$3.new" "$3"; }

add_systemd_unit() {
  put 0644 /dev/stdin /etc/systemd/system/hpc-power.service <<END
[Unit]
Description=Switch elastic nodes on and off for Slurm
RequiresMountsFor=/var/lib/hpc-system
StartLimitIntervalSec=0

[Service]
ExecStart=$command serve
Restart=always
RestartSec=2

[Install]
WantedBy=multi-user.target
END
  systemctl daemon-reload
}

add_init_script() {
  put 0755 /dev/stdin /etc/init.d/hpc-power <<END
#!/bin/sh
daemon() { start-stop-daemon --oknodo --quiet --pidfile /run/hpc-power.pid "\$@"; }
case \$1 in
start) daemon --start --background --make-pidfile --startas $command -- serve ;;
stop) daemon --stop --retry 5 --remove-pidfile ;;
restart) "\$0" stop && "\$0" start ;;
esac
END
}

install_program() {
  local file
  for file in program/*; do put 0644 "$file" "$program/${file#*/}"; done
  for file in updates/*; do put 0600 "$file" "$private/$file"; done
  printf '#!/bin/sh\nexec python3 -B %s/main.py "$@"\n' $program | put 0755 /dev/stdin $command
  # Slurm runs it as its own user. It is on the volume, as a new head's controller needs it before this step.
  printf '#!/bin/sh\n[ ! -p /run/hpc-power/nudge ] || echo 1<>/run/hpc-power/nudge\n' | put 0755 /dev/stdin /etc/slurm/hpc-nudge
  if [ -d /run/systemd/system ]; then add_systemd_unit; else add_init_script; fi
}

has_sleeping_node() { grep -qFf <(sleeping_nodes | sed 's/.*/"&"/') config.json; }

take_config() {
  put 0644 config.json $program/config.json
  # A cloud may revoke it before this step, once no node is elastic.
  if [ -d program ] || has_sleeping_node; then $command check $private/credential; fi
  bash /etc/hpc/setup.sh enable_service hpc-power
  $command wake-always-on
}

# shellcheck disable=SC2329,SC2317
update() { time_on_node=3h ssh_with -n -i login/in_use "$1" sudo python3 -I /etc/hpc/pull.py now; }

# One that goes off meanwhile catches up at its next boot.
update_nodes_that_are_on() {
  local nodes failed
  echo "* $(</etc/hpc/node_host_key.pub)" >known_hosts
  nodes=$($command released | awake)
  mapfile -t reached < <(printf %s "$nodes")
  keep_nodes_that update
  failed=$(grep -vxFf <(printf '%s\n' "${reached[@]}") <<<"$nodes" | awake | xargs) || true
  [ -z "$failed" ] || { echo "These nodes are not up to date: $failed" && return 1; }
}

# A node that is on resumes itself once it has what it was drained for. One that is asleep gets that as it boots.
resume_sleeping_nodes() {
  local reason nodes
  for reason in "$DRAIN_REASON" 'its software could not be set up'; do
    nodes=$(nodes_with_reason "$reason" | tr , '\n' | grep -xFf <(sleeping_nodes) | paste -sd,) || true
    [ -z "$nodes" ] || scontrol update NodeName="$nodes" State=RESUME Reason=Resumed
  done
}

remove_program() {
  bash /etc/hpc/setup.sh disable_service hpc-power
  $command end-power-saving
  rm -f $command /etc/init.d/hpc-power /etc/systemd/system/hpc-power.service /etc/slurm/hpc-nudge
  rm -rf $program $private /run/hpc-power "${sleeping:?}"
}

if [ -d program ]; then
  install_program
  take_config
  update_nodes_that_are_on
  resume_sleeping_nodes
elif [ -e $program/config.json ]; then
  take_config
  remove_program
fi
