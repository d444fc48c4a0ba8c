#!/bin/bash
# Runs on a new cluster that takes up a kept home, before its controller starts. It holds the old cluster's jobs for
# their owners to release, and makes Slurm forget the old nodes.
# Meanwhile a controller runs with every partition down, on a port that no node knows.
set -euo pipefail
export SLURM_CONF=/etc/slurm/hold_queue.conf

sed -e '/^SlurmctldPort=/Id' -e '/^PartitionName=/I { s/ State=[^ ]*//I; s/$/ State=DOWN/ }' /etc/slurm/slurm.conf >$SLURM_CONF
echo SlurmctldPort=6816 >>$SLURM_CONF
chmod 0644 $SLURM_CONF
/usr/sbin/slurmctld -D &
controller=$!
trap 'kill $controller; wait; rm $SLURM_CONF' EXIT
timeout 300 sh -c 'until squeue >/dev/null 2>&1; do sleep 0.2; done'

nodes() { scontrol --oneliner show nodes | sed -n 's/^NodeName=\([^ ]*\) .*/\1/p' | paste -sd,; }

await() {
  local deadline=$((SECONDS + 120))
  until "$1"; do
    [ $SECONDS -lt $deadline ] || { echo "Slurm does not let go of the old cluster's nodes $(nodes)." && exit 1; }
    sleep 0.5
  done
}

# That requeues the jobs which ran there, unless they forbid it.
set_nodes_down() {
  [ -z "$(nodes)" ] || scontrol update NodeName="$(nodes)" State=DOWN Reason="of the old cluster"
  [ -z "$(squeue --all --noheader --states=RUNNING,SUSPENDED,CONFIGURING,COMPLETING)" ]
}

delete_nodes() { [ -z "$(nodes)" ] || scontrol delete NodeName="$(nodes)"; }

await set_nodes_down
# An array's waiting tasks go by the array's id.
squeue --all --noheader --states=PENDING --format='%i %r' | sed -e '/ JobHeld/d' -e 's/\(_\[.*\| .*\)//' | sort -u |
  xargs -r -n 1 scontrol uhold
scontrol --oneliner show reservations | sed -n 's/^\(ReservationName=[^ ]*\) .*/\1/p' | xargs -r -n 1 scontrol delete
await delete_nodes
