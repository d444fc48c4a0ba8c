#!/bin/bash
# What outlives the head: /home, and beside it Slurm's settings and state, the database, and the records of people.
# Each of their folders is a link into $system, so a daemon cannot start empty while the volume is missing.
# setup.sh and access/head.sh source it.

system=/var/lib/hpc-system
# It holds the id of the deployment whose controller has last run on this home.
in_use=/home/.hpc/in-use
# It is there while a running head moves to the volume.
moving=/home/.hpc/moving
records=(etc/hpc/{accounting,accounts,behind,former,logins,named,node_host_key.pub} etc/ssh/retired_keys)

is_first_head() { is_new && [ ! -e $in_use ]; }
is_own_home() { grep -qsx "$DEPLOYMENT_ID" $in_use; }

mark_home_as_own() {
  [ "$HAS_VOLUME" = true ] || return 0
  keep_records
  slurm_release >$system/release
  echo "$DEPLOYMENT_ID" >$in_use
  sync $in_use
}

slurm_release() { /usr/sbin/slurmctld -V | grep -o '[0-9]*\.[0-9]*' | head -n 1; }

require_suitable_slurm() {
  [ ! -e $system/release ] || { cat $system/release && slurm_release; } | sort -CV ||
    { echo "The volume has the state of Slurm $(<$system/release), which this image's $(slurm_release) cannot read." && return 1; }
}

database_folder() {
  /usr/sbin/mariadbd --verbose --help 2>/dev/null | awk '$1 == "datadir" && !found++ { sub(/\/$/, "", $2); print $2 }'
}

keep_records() {
  [ -d $system/slurm ] || return 0
  tar -C / --ignore-failed-read -cf $system/records.new "${records[@]}" 2>/dev/null
  sync $system/records.new
  mv $system/records.new $system/records.tar
}

# The controller looks up the owners of its jobs as it starts.
restore_records() {
  local name uid
  [ -e $system/records.tar ] || return 0
  tar -C / -xf $system/records.tar
  is_own_home || rm -rf /etc/hpc/{behind,named,node_host_key.pub}
  [ -e /etc/hpc/accounts ] || return 0
  while IFS=: read -r name uid; do
    getent group "$name" >/dev/null || groupadd --gid "$uid" "$name"
    getent passwd "$name" >/dev/null || useradd --uid "$uid" --gid "$name" --shell /bin/bash --no-create-home "$name"
  done </etc/hpc/accounts
}

# Makes folder $2 a link to $system/$1. What the volume has there wins, unless this head is moving to it.
keep_on_volume() {
  local kept=$system/$1 folder=${2:?}
  [[ $folder != "$system"/* && ! -L $folder ]] || return 0
  if [ -d "$folder" ] && { [ ! -d "$kept" ] || [ -e $moving ]; }; then
    rm -rf "$kept.new"
    cp -a "$folder" "$kept.new"
    if [ -e $moving ]; then
      sync --file-system $system
      diff -r --no-dereference "$folder" "$kept.new"
    fi
    rm -rf "$kept"
    mv "$kept.new" "$kept"
  elif [ -d "$folder" ] && [ "$(stat -c %u "$folder")" != "$(stat -c %u "$kept")" ]; then
    # A package's account has another uid on another image.
    chown -R --reference="$folder" "$kept"
  fi
  rm -rf "$folder.old"
  [ ! -d "$folder" ] || mv "$folder" "$folder.old"
  ln -s "$kept" "$folder"
  rm -rf "$folder.old"
}

# The queue is first copied to the folder that its disk hides, so that it is there after a power cut too.
give_up_controllers_disk() {
  local state=/var/lib/slurm/slurmctld hidden=/run/hpc-hidden
  [ -e $state.img ] || return 0
  if mountpoint -q $state; then
    mkdir -p $hidden
    mountpoint -q $hidden || mount --bind /var/lib/slurm $hidden
    find $hidden/slurmctld -mindepth 1 -delete
    cp -a $state/. $hidden/slurmctld
    umount $hidden
    sync --file-system /var/lib/slurm
  fi
  sed -i "\|^$state.img |d" /etc/fstab && sync /etc/fstab
  ! mountpoint -q $state || umount $state
  systemctl daemon-reload
  rm $state.img
}

stop_daemons() {
  local name
  for name in slurmctld slurmdbd mariadb; do
    if [ -e /etc/init.d/$name ] || [ -e /lib/systemd/system/$name.service ]; then service $name stop; fi
  done
  timeout 120 sh -c 'while pgrep -x "slurmctld|slurmdbd|mariadbd" >/dev/null; do sleep 0.1; done'
}

# On this machine /home is a folder that outlives the head already.
open_local_volume() {
  install -d /home/.hpc/system
  is_new || touch $moving
  ln -sfn /home/.hpc/system $system
}

is_on_volume() { [ -L /var/lib/slurm/slurmctld ] && [ ! -e $moving ]; }

take_volume() {
  local uid
  # A move that was cut short has stopped the controller, and no job runs.
  if ! is_new && pgrep -x slurmctld >/dev/null; then
    wait_for_running_jobs
  fi
  is_new || stop_daemons
  if [ "$VIRTUAL_MACHINES" = true ]; then open_volume; else open_local_volume; fi
  if is_new; then
    rm -f $moving
    require_suitable_slurm
    restore_records
  fi
  keep_on_volume slurm /etc/slurm
  [ ! -x /usr/sbin/mariadbd ] || keep_on_volume database "$(database_folder)"
  [ "$VIRTUAL_MACHINES" = false ] || keep_on_volume nfs /var/lib/nfs/nfsdcld
  give_up_controllers_disk
  keep_on_volume queue /var/lib/slurm/slurmctld
  for uid in 2000 2001; do mkhomedir_helper "$(id -un $uid)" 0027; done
  is_new || mark_home_as_own
  rm -f $moving
}
