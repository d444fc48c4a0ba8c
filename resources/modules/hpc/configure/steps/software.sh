#!/bin/bash
# Gives a node its packages and mounts, and runs the operator's scripts. A compute node where that fails takes no job.
# software.tf puts `packages`, `mounts` as POINT:SERVER:/PATH, and `scripts` in base64 before it.
# Its arguments are its version and, on a node with no way out, the folder of the packages' files.
set -euo pipefail

# shellcheck source=/dev/null
source /etc/hpc/settings
version=$1 package_folder=${2:-}
log=/var/log/hpc-software.log
node=$(hostname -s)
reason='its software could not be set up'
export DEBIAN_FRONTEND=noninteractive

# shellcheck disable=SC2086
install_packages() {
  local install=(apt-get -o DPkg::Lock::Timeout=300 -o Dpkg::Options::=--force-confold install -y --no-install-recommends)
  [ -n "${packages?}" ] || return 0
  echo "Installing $packages"
  dpkg --configure --pending || true
  if [ -n "$package_folder" ]; then
    find "$package_folder" -name '*.deb' -print0 | xargs -0 -r "${install[@]}" --allow-downgrades
  else
    apt-get update
    "${install[@]}" $packages
  fi
}

# Lazily, so that a job keeps the files that it has open.
remove_old_mounts() {
  local share point _
  grep ',x-hpc ' /etc/fstab | while read -r share point _; do
    [[ " ${mounts?} " != *" $point:$share "* ]] || continue
    ! mountpoint -q "$point" || umount --lazy "$point"
    sed -i "\|^$share $point .*,x-hpc |d" /etc/fstab
  done || true
}

add_mounts() {
  local mount point share
  for mount in ${mounts?}; do
    point=${mount%%:*} share=${mount#*:}
    echo "Mounting $share on $point"
    mkdir -p "$point"
    grep -q "^$share $point " /etc/fstab || echo "$share $point nfs _netdev,nofail,retry=1,x-hpc 0 0" >>/etc/fstab
    mountpoint -q "$point" || mount "$point"
  done
}

# One that names no interpreter is for bash, and ends at the first command that fails.
run_scripts() {
  local script file=/etc/hpc/setup_script
  for script in ${scripts?}; do
    echo "Running setup_script"
    base64 -d <<<"$script" | install -m 0700 /dev/stdin $file
    if [ "$(head -c 2 $file)" = '#!' ]; then timeout 2h $file; else timeout 2h bash -e $file; fi
  done
}

# A local node cannot mount NFS.
set_up_software() {
  install_packages
  if [ "$VIRTUAL_MACHINES" = true ]; then
    remove_old_mounts
    add_mounts
  fi
  run_scripts
}

is_catching_up() { [ -e /etc/hpc/elastic ] && [ ! -e /run/hpc-caught-up ]; }
is_scheduled() { [ "$ROLE" = compute ] && [ ! -e /etc/hpc/held ] && ! is_catching_up; }
state_and_reason() { sinfo --noheader --Node --nodes="$node" --format='%T %E' | head -n 1; }

# A node that is out of service keeps its own reason.
keep_from_jobs() {
  [[ $(state_and_reason) =~ ^(down|drain|fail) ]] || scontrol update NodeName="$node" State=DRAIN Reason="$reason"
}

release() {
  if [ -e /etc/hpc/held ]; then
    bash /etc/hpc/setup.sh release >>$log 2>&1 </dev/null
  elif is_scheduled && [ -e /etc/hpc/software-failed ] && [[ $(state_and_reason) == drain*" $reason" ]]; then
    scontrol update NodeName="$node" State=RESUME
  fi
  rm -f /etc/hpc/software-failed
}

if ! grep -qsx "$version" /etc/hpc/software; then
  rm -f /etc/hpc/software
  install -m 0640 /dev/null $log
  # In the background, as a condition would switch `set -e` off inside it.
  (cd / && set_up_software) >>$log 2>&1 </dev/null &
  if ! wait $!; then
    touch /etc/hpc/software-failed
    ! is_scheduled || keep_from_jobs >>$log 2>&1 || true
    { echo "The software of $node could not be set up. The end of $log there:" && tail -n 20 $log; } | sed 's/^/hpc-log: /'
    exit 1
  fi
  echo "$version" >/etc/hpc/software
fi
release
