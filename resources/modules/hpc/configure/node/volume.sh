#!/bin/bash
# A whole machine's volume: finding it, formatting an empty one, moving /home to it, and growing it.
# It is mounted on /home. Slurm and the database have a file system inside it, whose room /home cannot take.
# machine.sh sources it on the head.

label=hpc-home
staging=/run/hpc-volume

# A cloud attaches it after the boot, and shows the first 20 characters of its id as its serial number.
find_device() {
  local deadline=$((SECONDS + 900))
  until device=$(compgen -G "/dev/disk/by-id/*${VOLUME_ID:0:20}*" | grep -v -- -part | head -n 1); do
    [ $SECONDS -lt $deadline ] || { echo "The volume $VOLUME_ID is not attached to the head." && return 1; }
    sleep 1
  done
  device=$(realpath "$device")
}

is_blank() { ! blkid --probe "$device" >/dev/null && cmp -s -n 64M "$device" /dev/zero; }

# Only a blank one is formatted, or one whose formatting this very head has begun.
require_file_system() {
  if is_blank || grep -qsx "$VOLUME_ID" /etc/hpc/formatting; then
    echo "$VOLUME_ID" >/etc/hpc/formatting && sync /etc/hpc/formatting
    mke2fs -q -F -t ext4 -m 0 -L $label "$device"
    rm /etc/hpc/formatting && sync /etc/hpc
  fi
  [ "$(blkid --probe -o value -s LABEL "$device")" = $label ] ||
    { echo "The volume $VOLUME_ID holds other data than a cluster's home, and is left as it is." && return 1; }
}

# A tenth of the volume, and at most 20 GiB.
system_size() { echo "$((VOLUME_GB < 200 ? VOLUME_GB * 100 : 20000))M"; }

make_system_image() {
  local image=$1/.hpc/system.img
  [ ! -e "$image" ] || return 0
  install -D -m 0600 /dev/null "$image.new"
  mke2fs -q -t ext4 -m 0 -E nodiscard,lazy_itable_init=0,lazy_journal_init=0 "$image.new" "$(system_size)"
  fallocate -l "$(system_size)" "$image.new"
  mv "$image.new" "$image"
}

entries_of() { find "$1" -mindepth 1 -maxdepth 1 ! -name .hpc ! -name lost+found -printf '%P\0' | sort -z; }
pack() { entries_of "$1" | tar -C "$1" --null --files-from=- --sort=name --numeric-owner -c "${@:2}" 2>/dev/null; }

end_logins() { getent passwd | awk -F: '$3 > 2000 && $3 < 60000 { print $3 }' | xargs -r -n 1 pkill -KILL -u || true; }

# Until fstab names the volume, the head's own /home counts, and a copy starts over.
copy_home() {
  if [ ! -e $staging/.hpc/moving ] && [ -n "$(entries_of $staging | tr -d '\0')" ]; then
    echo "The volume $VOLUME_ID holds files already, so /home is not moved to it." && return 1
  fi
  touch $staging/.hpc/moving
  systemctl stop nfs-server
  mountpoint -q /home || mount --bind -o ro /home /home
  end_logins
  entries_of $staging | (cd $staging && xargs -0 -r rm -rf --)
  entries_of /home | (cd /home && xargs -0 -r cp -a -t $staging --)
  # So that the copy is read from the volume, and not from memory.
  umount $staging && mount "$device" $staging
  cmp <(pack /home) <(pack $staging) || { echo "The copy of /home differs from it, and is not used." && return 1; }
}

# Where the copy fails, the cluster goes on with the /home that it had.
move_home() {
  copy_home &
  if ! wait $!; then
    ! mountpoint -q /home || umount --lazy /home
    systemctl start nfs-server slurmctld
    [ ! -e /etc/hpc/accounting ] || systemctl start mariadb slurmdbd
    give_up_draining
  fi
  end_logins
}

is_volume_mounted() { [ "$(findmnt -n -o LABEL --mountpoint /home)" = $label ]; }

open_volume() {
  find_device
  require_file_system
  if ! grep -q "^LABEL=$label " /etc/fstab; then
    mkdir -p $staging
    mountpoint -q $staging || mount "$device" $staging
    make_system_image $staging
    is_new || move_home
    umount $staging
    echo "LABEL=$label /home ext4 defaults,nofail 0 2" >>/etc/fstab && sync /etc/fstab
  fi
  if ! is_volume_mounted; then
    ! mountpoint -q /home || umount --lazy /home
    is_new || [ -e /home.before-move ] || mv /home /home.before-move
    mkdir -p /home
    mount "$device" /home
  fi
  mkdir -p "${system:?}" /var/lib/nfs/nfsdcld
  add_line /etc/fstab "/home/.hpc/system.img $system ext4 loop,nofail,X-fstrim.notrim,x-systemd.requires-mounts-for=/home 0 0"
  systemctl daemon-reload
  mountpoint -q "$system" || mount "$system"
  systemctl stop nfs-server nfsdcld
}

grow_volume() {
  local loop deadline=$((SECONDS + 300)) image=/home/.hpc/system.img
  find_device
  while [ "$(blockdev --getsize64 "$device")" -lt $((VOLUME_GB << 30)) ]; do
    [ $SECONDS -lt $deadline ] || { echo "The head does not see the volume's new size. Reboot it." && return 1; }
    [ ! -e "/sys/block/${device##*/}/device/rescan" ] || echo 1 >"/sys/block/${device##*/}/device/rescan"
    sleep 1
  done
  resize2fs "$device"
  fallocate -l "$(system_size)" $image
  loop=$(findmnt -n -o SOURCE --mountpoint "$system")
  losetup --set-capacity "$loop"
  resize2fs "$loop"
}

# Ubuntu keeps the kernel's part of quotas in a package of its own.
set_up_quotas() {
  if [ -n "$HOME_QUOTA_GB" ]; then
    command -v setquota >/dev/null || retry install_packages quota
    modprobe quota_v2 || { install_packages "linux-modules-extra-$(uname -r)" && modprobe quota_v2; }
  fi
  bash /etc/hpc/quota.sh
}
