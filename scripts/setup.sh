#!/bin/bash
# Installs what building and running hpcdeck need and the machine lacks. Only Debian packages take sudo.
# Without apt or sudo, the compiler and the libraries come from conda-forge into the user's cache.

# shellcheck source=resources/scripts/tools.sh
source resources/scripts/tools.sh

build_packages=(
  g++ cmake ninja-build pkg-config
  qt6-base-dev qt6-svg-dev libqt6sql6-sqlite qt6-qpa-plugins libgl-dev qtkeychain-qt6-dev
  libssh-dev libssl-dev libcli11-dev libyaml-cpp-dev libvterm-dev
)
running_packages=(
  ccache git ca-certificates fonts-dejavu-core fonts-material-design-icons-iconfont
  openssh-client mmdebstrap debian-archive-keyring uidmap iproute2 socat gpg curl
)
packaging_packages=(dpkg-dev file)
# shellcheck disable=SC2034
test_packages=(
  procps dbus-daemon dbus-bin gnome-keyring openssl postgresql man-db zsh python3 tmux
  qemu-system-x86 qemu-utils genisoimage e2fsprogs awscli
  "${packaging_packages[@]}"
)

# The same compiler and libraries from conda-forge, for glibc 2.28. It has QtKeychain only for Qt 5, hence libsecret.
toolchain=$cache/toolchain
toolchain_packages=(
  'gxx_linux-64=14' 'sysroot_linux-64=2.28' cmake ninja pkg-config 'qt6-main=6.9' libgl-devel expat zlib
  libsecret glib libssh openssl cli11 yaml-cpp 'ftxui=6' libvterm patchelf libdeflate micromamba
)

# Prints those of the Debian packages that are not installed.
missing_packages() {
  local package
  for package; do
    [ "$(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null)" = installed ] || echo "$package"
  done
}

# sudo says at once if this user may not use it, and otherwise asks for a password only on a terminal.
can_install_packages() {
  command -v apt-get >/dev/null && { [ "$(id -u)" = 0 ] || sudo -n true 2>/dev/null || { [ -t 0 ] && sudo -v 2>/dev/null; }; }
}

install_packages() {
  local missing as_root=()
  mapfile -t missing < <(missing_packages "$@")
  [ ${#missing[@]} != 0 ] || return 0
  if ! can_install_packages; then
    echo "These cannot be installed here, so what needs them will fail: ${missing[*]}" >&2
    return
  fi

  echo "Installing ${missing[*]}" >&2
  [ "$(id -u)" = 0 ] || as_root=(sudo)
  # One unreachable source must not stop the others from being used.
  "${as_root[@]}" apt-get -qq update >&2 || true
  "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
    apt-get -qq install --no-install-recommends "${missing[@]}" >&2 ||
    give_up "Some packages are missing, and could not be installed. As root, run:" \
      "  apt-get install ${missing[*]}"
}

# Installs those packages of conda-forge in the folder $1, unless it has just these.
install_environment() {
  local tools=$1
  [ "$(cat "$tools/wanted" 2>/dev/null)" != "${*:2}" ] || return 0
  install_from_conda_forge "${@:2}" && echo "${*:2}" >"$tools/wanted"
}

# From here on, CMake builds with conda-forge's compiler and libraries. The other programs of that folder stay off the PATH.
use_toolchain() {
  local program
  [ -e "$toolchain/wanted" ] || find_conda >/dev/null ||
    give_up "This needs a compiler and libraries from conda-forge, and nothing here can install them." \
      "Put micromamba on PATH, and run this again. It is one file, and needs no root."
  install_environment "$toolchain" "${toolchain_packages[@]}" || give_up "The compiler and libraries could not be installed from conda-forge."
  mkdir -p "$toolchain/path"
  for program in cmake ctest cpack ninja pkg-config patchelf; do ln -sf "../bin/$program" "$toolchain/path"; done
  export PATH=$toolchain/path:$PATH CXX=$toolchain/bin/x86_64-conda-linux-gnu-g++ CMAKE_PREFIX_PATH=$toolchain
  export CMAKE_TOOLCHAIN_FILE=$PWD/cmake/CondaToolchain.cmake
}

has_ftxui() {
  compgen -G "/usr/include/ftxui" >/dev/null ||
    compgen -G "/usr/local/include/ftxui" >/dev/null ||
    [ -d "$tools/include/ftxui" ]
}

# Arguments are further Debian packages.
set_up() {
  if [ -n "$(missing_packages "${build_packages[@]}")" ] && ! can_install_packages; then
    use_toolchain
    install_packages "$@"
  else
    install_packages "${build_packages[@]}" "${running_packages[@]}" "$@"
    has_ftxui || install_from_conda_forge 'ftxui=6' ||
      give_up "FTXUI 6 is missing. Put micromamba, mamba or conda on PATH and run this again," \
        "or install it under /usr or /usr/local."
  fi
  install_tools
  mirror_providers
}

# moto, Kubernetes, and the clouds' providers where `tofu init` finds them. They have a folder of their own, as they
# bring a Python. Arguments are further packages of conda-forge.
install_clouds_for_tests() {
  local tools=$cache/test-tools registry folder version=3.4.0 name=terraform-provider-openstack
  local packages=('moto=5.1' flask flask-cors etcd kubernetes-{server,client}'=1.34')
  packages+=(terraform-provider-{'aws=6.46','azurerm=3.62.1','google=7.33','helm=2.17','kubernetes=2.38'})
  packages+=(terraform-provider-{archive,external,http,kubectl,local,null,time} "$@")
  install_environment "$tools" "${packages[@]}" ||
    give_up "The tests need moto, Kubernetes and providers from conda-forge. Put micromamba, mamba or conda on PATH."
  mirror_providers

  registry=$(dirname "$(compgen -G "$cache/providers/*/hashicorp" | head -n 1)")
  folder=$registry/$name/openstack/$version/linux_$(dpkg --print-architecture)
  [ ! -x "$folder/$name" ] || return 0
  command -v go >/dev/null || install_from_conda_forge go-nocgo
  echo "Building OpenStack's provider" >&2
  PATH=$PATH:$tools/bin CGO_ENABLED=0 GOBIN=$folder go install "github.com/$name/$name/v3@v$version"
}
