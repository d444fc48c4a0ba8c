#!/bin/bash
# Installs what building and running hpcdeck need and the machine lacks. Only Debian packages take sudo.

# shellcheck source=resources/scripts/tools.sh
source resources/scripts/tools.sh

product_packages=(
  g++ cmake ninja-build ccache pkg-config git ca-certificates
  qt6-base-dev qt6-svg-dev libqt6sql6-sqlite qt6-qpa-plugins libgl-dev qtkeychain-qt6-dev
  libssh-dev libssl-dev libcli11-dev libyaml-cpp-dev libvterm-dev
  fonts-dejavu-core fonts-material-design-icons-iconfont
  openssh-client mmdebstrap debian-archive-keyring uidmap iproute2 socat gpg curl
)
packaging_packages=(dpkg-dev file)
# shellcheck disable=SC2034
test_packages=(
  procps dbus-daemon dbus-bin gnome-keyring openssl postgresql man-db zsh python3 tmux
  qemu-system-x86 qemu-utils genisoimage e2fsprogs awscli
  "${packaging_packages[@]}"
)

install_packages() {
  local package missing=() as_root=()
  if ! command -v dpkg-query >/dev/null; then
    echo "This is no Debian system, so nothing is installed." \
      "If the build fails, get your system's match for: $*" >&2
    return
  fi
  for package; do
    [ "$(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null)" = installed ] ||
      missing+=("$package")
  done
  [ ${#missing[@]} != 0 ] || return 0

  echo "Installing ${missing[*]}" >&2
  [ "$(id -u)" = 0 ] || as_root=(sudo)
  # One unreachable source must not stop the others from being used.
  "${as_root[@]}" apt-get -qq update >&2 || true
  "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
    apt-get -qq install --no-install-recommends "${missing[@]}" >&2 ||
    give_up "Some packages are missing, and could not be installed. As root, run:" \
      "  apt-get install ${missing[*]}"
}

has_ftxui() {
  compgen -G "/usr/include/ftxui" >/dev/null ||
    compgen -G "/usr/local/include/ftxui" >/dev/null ||
    [ -d "$tools/include/ftxui" ]
}

# Arguments are further Debian packages.
set_up() {
  install_packages "${product_packages[@]}" "$@"
  install_tools
  has_ftxui || install_from_conda_forge 'ftxui=6' ||
    give_up "FTXUI 6 is missing. Put micromamba, mamba or conda on PATH and run this again," \
      "or install it under /usr or /usr/local."
  mirror_providers
}

# moto, Kubernetes, and the clouds' providers where `tofu init` finds them. They have a folder of their own, as they
# bring a Python. Arguments are further packages of conda-forge.
install_clouds_for_tests() {
  local tools=$cache/test-tools registry folder version=3.4.0 name=terraform-provider-openstack
  local packages=('moto=5.1' flask flask-cors etcd kubernetes-{server,client}'=1.34')
  packages+=(terraform-provider-{'aws=6.46','azurerm=3.62.1','google=7.33','helm=2.17','kubernetes=2.38'})
  packages+=(terraform-provider-{archive,external,http,kubectl,local,null,time} "$@")
  [ "$(cat "$tools/wanted" 2>/dev/null)" = "${packages[*]}" ] || install_from_conda_forge "${packages[@]}" ||
    give_up "The tests need moto, Kubernetes and providers from conda-forge. Put micromamba, mamba or conda on PATH."
  echo "${packages[*]}" >"$tools/wanted"
  mirror_providers

  registry=$(dirname "$(compgen -G "$cache/providers/*/hashicorp" | head -n 1)")
  folder=$registry/$name/openstack/$version/linux_$(dpkg --print-architecture)
  [ ! -x "$folder/$name" ] || return 0
  command -v go >/dev/null || install_from_conda_forge go-nocgo
  echo "Building OpenStack's provider" >&2
  PATH=$PATH:$tools/bin CGO_ENABLED=0 GOBIN=$folder go install "github.com/$name/$name/v3@v$version"
}
