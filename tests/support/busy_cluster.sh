#!/bin/bash
# Runs as root on the head of a local cluster, and makes it look like a site: two racks of $1 nodes, a few GPU
# nodes, and the jobs of four groups. Each node is a real slurmd on the head; its CPUs and GPUs are only declared.
set -euo pipefail

size=$(printf %02d "$1")
gpu_nodes=$(printf %02d $(($1 / 4)))
conf=/etc/slurm/slurm.conf
head=$(hostname -s)

declare_nodes() {
  local names=$1 first_port=$2 count=$3
  shift 3
  echo "NodeName=$names NodeHostname=$head Port=[$first_port-$((first_port + 10#$count - 1))] $*"
}

submit() {
  local user=$1 name=$2
  shift 2
  sudo -u "$user" sbatch -Q -D /tmp -o /dev/null -J "$name" -t 2-0 "$@" --wrap 'sleep 9999'
}

# A controller that restarts before it has heard from a new node again takes that node for rebooted.
srun -N 2 -D /tmp sleep 2

sed -i -E '/^(PartitionName|MaxNodeCount|DefMemPerCPU|SlurmdSpoolDir|SlurmdPidFile|SlurmdLogFile)/d' $conf
cat >>$conf <<END
MaxNodeCount=500
DefMemPerCPU=2000
GresTypes=gpu
SlurmdSpoolDir=/var/lib/slurm/%n
SlurmdPidFile=/run/slurmd-%n.pid
SlurmdLogFile=/var/log/slurm/%n.log
$(declare_nodes "rack1-[01-$size]" 7100 "$size" CPUs=64 RealMemory=262144)
$(declare_nodes "rack2-[01-$size]" 7200 "$size" CPUs=64 RealMemory=262144)
$(declare_nodes "gpu[01-$gpu_nodes]" 7300 "$gpu_nodes" CPUs=32 RealMemory=524288 Gres=gpu:4)
PartitionName=batch Nodes=rack1-[01-$size],rack2-[01-$size] Default=YES MaxTime=2-0
PartitionName=gpu Nodes=gpu[01-$gpu_nodes] MaxTime=2-0
END
echo "NodeName=gpu[01-$gpu_nodes] Name=gpu File=/dev/null,/dev/zero,/dev/full,/dev/urandom" >/etc/slurm/gres.conf

for user in climate chemistry genomics vision; do
  id $user >/dev/null 2>&1 || useradd $user
done
[ ! -e /etc/hpc/accounting ] || bash /etc/hpc/enrol.sh
service slurmctld restart
until scontrol ping | grep -q UP; do sleep 0.2; done
nodes="rack1-[01-$size],rack2-[01-$size],gpu[01-$gpu_nodes]"
for node in $(scontrol show hostnames "$nodes"); do
  slurmd -N "$node" -f $conf </dev/null >/dev/null 2>&1
done
until [ "$(sinfo -h -N -t idle -n "$nodes" -o %T | grep -cx idle)" = $((2 * $1 + $1 / 4)) ]; do sleep 0.2; done

submit climate ocean-spinup -N $(($1 / 2)) --exclusive
submit chemistry md-protein -N $(($1 / 4)) --ntasks-per-node 64
submit genomics align -a "1-$1" -c 24
submit vision train -p gpu --gres gpu:3 -c 16 --mem 200G
submit climate ensemble -N $((2 * $1)) --exclusive
until squeue -h -n train -o %T | grep -q RUNNING; do sleep 0.2; done
