#!/bin/bash
# Keeps the partitions' lines in slurm.conf. It runs as root on the head.
#
#   partitions.sh apply OPTIONS FEATURES   take the module's inputs: lines of "PARTITION KEY VALUE", and of "GROUP FEATURES"
#   partitions.sh keep PARTITION KEY...    write down what the controller now has for those options
#
# Only an option whose input has changed is written, so that one which was set in another way stays.
set -euo pipefail

# shellcheck source=/dev/null
source /etc/hpc/settings
conf=/etc/slurm/slurm.conf
draft=$conf.new
# The inputs as they were last applied.
applied=/etc/slurm/hpc-partitions
given_features=/etc/slurm/hpc-features

fail() { echo "hpc-log: $*" >&2 && exit 1; }

has_partition() { grep -qi "^PartitionName=$1\( \|$\)" $draft; }

# An empty value removes the option.
set_option() {
  local line="/^PartitionName=$1\( \|$\)/I"
  has_partition "$1" || echo "PartitionName=$1" >>$draft
  sed -i "$line s/ $2=[^ ]*//I" $draft
  [ -z "$3" ] || sed -i "$line s/^[^ ]*/& $2=$3/" $draft
}

# Takes CPUS:MEMORY of each group, and gives the most that every CPU among them has.
memory_per_cpu() {
  local own
  own=$(awk '/^MemTotal/ { print int($2 / 1024 * 0.8) }' /proc/meminfo)
  tr , '\n' <<<"$1" | awk -F: -v own="$own" '{ print int(($2 == "" ? own : $2) / $1) }' | sort -n | head -n 1
}

in_slurms_words() {
  local name key value
  while read -r name key value; do
    if [ "$key" = Sizes ]; then
      echo "$name DefMemPerCPU $(memory_per_cpu "$value")"
    elif [ -n "$name" ]; then
      echo "$name $key $value"
    fi
  done
}

await_controller() {
  timeout 300 sh -c 'until scontrol show partition >/dev/null 2>&1; do sleep 0.5; done' ||
    fail "The partitions were not set, as slurmctld does not answer on $HEAD_NAME."
}

# A node registers with its group's features only once. Those that the operator has added stay.
give_features() {
  local node has wanted dropped
  scontrol --oneliner show nodes | sed -n 's/^NodeName=\([^ ]*\) .* AvailableFeatures=\([^ ]*\) .*/\1 \2/p' |
    while read -r node has; do
      wanted=$(awk -v group="${node%-*}" '$1 == group { print $2 }' <<<"$1")
      dropped=$(awk -v group="${node%-*}" '$1 == group { print $2 }' $given_features)
      [ -n "$wanted" ] || continue
      has=$(tr , '\n' <<<"$has" | sort)
      wanted=$({ grep -vxFf <(tr , '\n' <<<"(null),$dropped") <<<"$has" || true; tr , '\n' <<<"$wanted"; } | sort -u)
      [ "$wanted" != "$has" ] || continue
      wanted=$(paste -sd, <<<"$wanted")
      scontrol update NodeName="$node" AvailableFeatures="$wanted" ActiveFeatures="$wanted"
      echo "$node"
    done
  printf %s "$1" >$given_features
}

# Slurm ends the jobs of a partition that is gone. So one that has any only takes no more, until a later run.
remove_partition() {
  scontrol update PartitionName="$1" State=DRAIN || true
  if [ -z "$(squeue --all --noheader --partition="$1" --format=%i)" ]; then
    sed -i "/^PartitionName=$1\( \|$\)/Id" $draft
  else
    set_option "$1" State DRAIN
    set_option "$1" Default ''
    echo "$1 State DRAIN"
  fi
}

write_node_sets() {
  local name
  sed -i '/^NodeSet=group_/d' $draft
  while read -r name; do
    echo "NodeSet=$name Feature=$name" >>$draft
  done < <(sed -n 's/^PartitionName=.* Nodes=\([^ ]*\).*/\1/Ip' $draft | grep -o 'group_[a-z0-9-]*' | sort -u)
}

apply() {
  local wanted lingering='' renamed name key value
  wanted=$(in_slurms_words <<<"$1")
  [ -e $applied ] || printf 'main Default YES\nmain Nodes ALL\n' >$applied
  touch $given_features
  await_controller
  renamed=$(give_features "$2")

  while read -r name key _; do
    ! grep -q "^$name " <<<"$wanted" || set_option "$name" "$key" ''
  done < <(grep -vxF "$wanted" $applied)
  while read -r name key value; do
    set_option "$name" "$key" "$value"
  done < <(grep -vxFf $applied <<<"$wanted")
  while read -r name; do
    grep -q "^$name " <<<"$wanted" || lingering+=$(remove_partition "$name")$'\n'
  done < <(cut -d' ' -f1 $applied | sort -u)
  write_node_sets

  if [ -n "$renamed" ] || ! cmp -s $draft $conf; then
    touch $applied.unread
  fi
  mv $draft $conf
  printf '%s\n%s' "$wanted" "$lingering" | grep . >$applied
  if [ -e $applied.unread ]; then
    # From 23.11 on the controller starts afresh for this, and may answer too late.
    scontrol reconfigure || true
    await_controller
    while read -r name; do
      scontrol show partition "$name" >/dev/null || fail "Slurm has not taken the partition $name. See its log."
    done < <(cut -d' ' -f1 $applied | sort -u)
    rm $applied.unread
  fi
}

keep() {
  local name=$1 shown key value
  [[ $name =~ ^[A-Za-z0-9_-]+$ ]] && has_partition "$name" || return 0
  shown=$(scontrol --oneliner show partition "$name")
  for key in "${@:2}"; do
    value=$(sed -n "s/.* $key=\([^ ]*\).*/\1/p" <<<"$shown")
    [ "$value" != NONE ] || value=''
    set_option "$name" "$key" "$value"
  done
  mv $draft $conf
}

exec 9>/run/hpc-partitions.lock
flock 9
trap 'rm -f $draft' EXIT
cp -p $conf $draft
case ${1:-} in
apply | keep) "$@" ;;
*) fail "Usage: partitions.sh apply OPTIONS FEATURES | keep PARTITION KEY..." ;;
esac
