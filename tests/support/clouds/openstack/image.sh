#!/bin/bash
# Builds a root with Debian's OpenStack and its databases, unless it is cached, and prints its folder.
# With `run FOLDER`, it runs the services from a copy of that root, until it is killed.
set -euo pipefail
export PATH=$PATH:/usr/sbin:/sbin
here=$(dirname "$(realpath "$0")")
# shellcheck source=resources/modules/hpc/local/launcher/namespace.sh
source "$here/../../../../resources/modules/hpc/local/launcher/namespace.sh"

packages=keystone,nova-common,neutron-common,glance-common,cinder-common,placement-common,python3-keystone
packages+=,mariadb-server,rabbitmq-server,python3-pymysql,uwsgi-core,uwsgi-plugin-python3,iproute2,procps,curl,sudo
images=${XDG_CACHE_HOME:-$HOME/.cache}/hpcdeck/images
archive=$images/openstack-$(sha256sum <<<"$packages" | cut -c1-8).tar
folder=$images/openstack-$(cat "$here"/inside/{services.sh,seed.py} | sha256sum | cut -c1-8)

# Runs services.sh in the root $1. It needs namespaces of its own for mounts and processes.
enter() {
  mount --rbind /dev "$1/dev"
  mount -t tmpfs tmpfs "$1/dev/shm"
  mount -t proc proc "$1/proc"
  mount --bind "$here/inside" "$1/mnt"
  exec chroot "$1" env -i STAND_IN_PORT="${STAND_IN_PORT:-}" bash /mnt/services.sh "$2"
}

case ${1:-} in
prepare)
  rm -rf partial && mkdir partial
  tar -xf "$archive" -C partial --numeric-owner --exclude='./dev/*'
  ip link set lo up
  enter partial prepare
  ;;
run)
  mkdir -p "$2"/{disk,work,root} && cd "$2"
  ln -s "$folder/root" image
  mount -t overlay overlay -o lowerdir=image,upperdir=disk,workdir=work,userxattr root
  enter root run
  ;;
esac

mkdir -p "$folder" && cd "$folder"
exec 8>lock && flock 8
if [ ! -e root ]; then
  mode=unshare
  [ "$(id -u)" != 0 ] || mode=root
  if [ ! -e "$archive" ]; then
    TMPDIR=/var/tmp mmdebstrap --mode="$mode" --variant=apt --include="$packages" --format=tar \
      --dpkgopt='path-exclude=/usr/share/doc/*' --dpkgopt='path-exclude=/usr/share/locale/*' --dpkgopt=force-unsafe-io \
      bookworm image.tar >build.log 2>&1 8>&- || fail "OpenStack could not be installed: $(tail -n 8 build.log)"
    mv image.tar "$archive"
  fi
  as_cluster_root unshare --net --mount --pid --fork --kill-child bash "$here/image.sh" prepare >prepare.log 2>&1 ||
    fail "OpenStack could not be set up: $(tail -n 20 prepare.log)"
  mv partial root
fi
echo "$folder"
