#!/bin/bash
# Builds the image that the stand-in's virtual machines boot, unless it is cached, and prints its folder.
# It has the cluster's packages already, as unpacking them without KVM takes ten minutes, and no source for more.
set -euo pipefail
export PATH=$PATH:/usr/sbin:/sbin
here=$(dirname "$(realpath "$0")")
# shellcheck source=resources/modules/hpc/local/launcher/namespace.sh
source "$here/../../../resources/modules/hpc/local/launcher/namespace.sh"

folder=${XDG_CACHE_HOME:-$HOME/.cache}/hpcdeck/images/trixie-vm-$(sha256sum <"$0" | cut -c1-8)
packages=linux-image-cloud-amd64,systemd-sysv,udev,dbus,cloud-init,netplan.io,openssh-server,sudo,nftables,e2fsprogs,curl
packages+=,munge,slurm-client,slurmctld,slurmd,slurmdbd,mariadb-server,nfs-kernel-server,quota,openmpi-bin,libopenmpi-dev,gcc,libc6-dev

# QEMU has no device of NVIDIA's. Its test device is dressed as one.
add_pretended_gpus() {
  install /dev/stdin root/usr/local/sbin/pretend-gpus <<'END'
#!/bin/sh
echo 0x10de >/run/gpu-vendor
echo 0x030200 >/run/gpu-class
for device in /sys/bus/pci/devices/*; do
  [ "$(cat "$device/vendor" "$device/device" | xargs)" = "0x1b36 0x0005" ] || continue
  mount --bind /run/gpu-vendor "$device/vendor"
  mount --bind /run/gpu-class "$device/class"
done
END
  install -D -m 0644 /dev/stdin root/etc/systemd/system/cloud-final.service.d/gpus.conf <<'END'
[Service]
ExecStartPre=/usr/local/sbin/pretend-gpus
END
}

make_disk() {
  rm -rf root && mkdir root
  tar -xf image.tar -C root --numeric-owner --exclude='./dev/*'
  rm -f root/etc/apt/sources.list root/etc/apt/sources.list.d/* root/etc/ssh/ssh_host_* root/etc/munge/munge.key
  # On a real image these are not installed, so nothing but the set-up may start them.
  rm -f root/etc/systemd/system/*.wants/{slurmd,slurmctld,slurmdbd,mariadb,munge,nfs-server}.service
  printf 'datasource_list: [NoCloud]\nlocale: false\n' >root/etc/cloud/cloud.cfg.d/90-seed.cfg
  add_pretended_gpus
  cp root/boot/vmlinuz-* kernel
  cp root/boot/initrd.img-* initrd
  mke2fs -q -F -t ext4 -d root disk.partial 3500M
  rm -rf root image.tar
}

mkdir -p "$folder" && cd "$folder"
exec 8>lock && flock 8
if [ ! -e disk.raw ]; then
  mode=unshare
  [ "$(id -u)" != 0 ] || mode=root
  TMPDIR=/var/tmp mmdebstrap --mode="$mode" --variant=apt --include="$packages" --format=tar \
    --dpkgopt='path-exclude=/usr/share/doc/*' --dpkgopt='path-exclude=/usr/share/locale/*' --dpkgopt=force-unsafe-io \
    trixie image.tar >build.log 2>&1 8>&- || fail "The image could not be built: $(tail -n 8 build.log)"
  as_cluster_root bash -ec "$(declare -f make_disk add_pretended_gpus); make_disk" >&2
  mv disk.partial disk.raw
fi
echo "$folder"
