#!/bin/bash
# The one root file system that every local node starts from, kept in the user's cache.

image_packages=slurmctld,slurmd,slurm-client,munge,openssh-server,sudo,cloud-init,iproute2,procps,less,nano,mount,curl
image_packages+=,openmpi-bin,libopenmpi-dev,gcc,libc6-dev
# More Debian packages, separated by commas, make an image of their own.
image_packages+=${HPCDECK_NODE_PACKAGES:+,$HPCDECK_NODE_PACKAGES}
# The release counts when a cluster is made. It keeps its image from then on.
image_release=${HPCDECK_NODE_RELEASE:-bookworm}
case $image_release in
bookworm | trixie | forky) ;;
*) fail "HPCDECK_NODE_RELEASE is $image_release. Set it to bookworm, trixie or forky." ;;
esac
image_dir=${XDG_CACHE_HOME:-$HOME/.cache}/hpcdeck/images/$image_release-$(sha256sum <<<"$image_packages" | cut -c1-8)

build_image() (
  mkdir -p "$image_dir" && cd "$image_dir" || exit
  exec 8>lock && flock 8
  [ ! -d root ] || exit 0

  mode=unshare
  [ "$(id -u)" != 0 ] || mode=root
  options=()
  [ -z "${HPCDECK_NODE_APT_OPTION:-}" ] || options=(--aptopt="$HPCDECK_NODE_APT_OPTION")
  # The keys that the packages made would be the same in every cluster.
  # shellcheck disable=SC2016
  TMPDIR=/var/tmp mmdebstrap --mode="$mode" --variant=apt --include="$image_packages" --format=tar "${options[@]}" \
    --dpkgopt='path-exclude=/usr/share/doc/*' --dpkgopt='path-exclude=/usr/share/locale/*' --dpkgopt=force-unsafe-io \
    --customize-hook='rm -f "$1"/etc/ssh/ssh_host_* "$1"/etc/munge/munge.key && : >"$1"/etc/resolv.conf' \
    "$image_release" image.tar >build.log 2>&1 8>&- || fail "The node image could not be built: $(tail -n 8 build.log)"

  as_cluster_root sh -c 'rm -rf partial && mkdir partial && tar -xf image.tar -C partial --numeric-owner --exclude="./dev/*"'
  mv partial root
  rm image.tar
)

# Fetches what the image in folder $1 lacks for the packages $2, keeps it beside the image, and prints its folder.
# apt works with the image's own sources and keys.
fetch_packages() (
  cd "$1" || exit
  exec 8>lock && flock 8
  fetched=$PWD/packages/$(sha256sum <<<"$2" | cut -c1-16)
  echo "$fetched"
  [ ! -d "$fetched" ] || exit 0

  rm -rf apt/var/cache && mkdir -p packages apt/var/{lib/apt/lists,cache/apt/archives}/partial
  printf '%s "%s";\n' Dir "$PWD/apt" Dir::Etc "$PWD/root/etc/apt" Dir::State::status "$PWD/root/var/lib/dpkg/status" \
    APT::Sandbox::User root Acquire::Languages none APT::Cmd::Pattern-Only true >apt/conf
  export APT_CONFIG=$PWD/apt/conf
  # shellcheck disable=SC2086
  { apt-get -o APT::Update::Error-Mode=any update &&
    apt-get install -y --download-only --no-install-recommends $2; } >apt.log 2>&1 8>&- ||
    fail "$(grep '^E:' apt.log || tail -n 8 apt.log)"
  mv apt/var/cache/apt/archives "$fetched"
)
