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

# An array's waiting tasks go by the array's id. A job that may not be requeued ends with its node.
squeue --all --noheader --states=PENDING --format='%i %r' | sed -e '/ JobHeld/d' -e 's/\(_\[.*\| .*\)//' | sort -u |
  xargs -r -n 1 scontrol uhold || true
squeue --all --noheader --states=RUNNING,SUSPENDED --format=%i | xargs -r -n 1 scontrol requeuehold || true
scontrol --oneliner show reservations | sed -n 's/^\(ReservationName=[^ ]*\) .*/\1/p' | xargs -r -n 1 scontrol delete || true

deadline=$((SECONDS + 120))
while [ -n "$(nodes)" ]; do
  [ $SECONDS -lt $deadline ] || { echo "Slurm does not let go of the old cluster's nodes $(nodes)." && exit 1; }
  scontrol update NodeName="$(nodes)" State=DOWN Reason="of the old cluster" || true
  scontrol delete NodeName="$(nodes)" || sleep 1
done
