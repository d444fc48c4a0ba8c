#!/bin/bash
# Installs what hpcdeck needs and the machine lacks. Only Debian packages take sudo; the rest goes in the user's cache.

cache=${XDG_CACHE_HOME:-$HOME/.cache}/hpcdeck
tools=$cache/tools
export PATH=$PATH:$tools/bin:/usr/sbin:/sbin

product_packages=(
  g++ cmake ninja-build ccache pkg-config git ca-certificates
  qt6-base-dev qt6-svg-dev libqt6sql6-sqlite qt6-qpa-plugins libgl-dev qtkeychain-qt6-dev
  libssh-dev libcli11-dev libyaml-cpp-dev fonts-dejavu-core
  openssh-client mmdebstrap debian-archive-keyring uidmap iproute2 socat
)
# shellcheck disable=SC2034
test_packages=(procps dbus-daemon dbus-bin gnome-keyring openssl postgresql)

give_up() {
  printf '%s\n' "$@" >&2
  exit 1
}

install_packages() {
  local package missing=() as_root=()
  if ! command -v dpkg-query >/dev/null; then
    echo "This is no Debian system, so nothing is installed. If the build fails, get your system's match for: $*" >&2
    return
  fi
  for package; do
    [ "$(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null)" = installed ] || missing+=("$package")
  done
  [ ${#missing[@]} != 0 ] || return 0

  echo "Installing ${missing[*]}" >&2
  [ "$(id -u)" = 0 ] || as_root=(sudo)
  # One unreachable source must not stop the others from being used.
  "${as_root[@]}" apt-get -qq update >&2 || true
  "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get -qq install --no-install-recommends "${missing[@]}" >&2 ||
    give_up "Some packages are missing, and could not be installed. As root, run:" "  apt-get install ${missing[*]}"
}

has_tofu() {
  local program version
  for program in tofu "$tools/bin/tofu"; do
    version=$("$program" version 2>/dev/null | sed -n 's/^OpenTofu v//p')
    if [ -n "$version" ] && printf '1.11\n%s\n' "$version" | sort -CV; then return 0; fi
  done
  return 1
}

has_ftxui() {
  compgen -G "/usr/include/ftxui" >/dev/null || compgen -G "/usr/local/include/ftxui" >/dev/null || [ -d "$tools/include/ftxui" ]
}

# OpenTofu looks in the last two by itself.
has_provider() {
  local folder
  for folder in "$cache/providers" "$tools/plugins" "$HOME/.terraform.d/plugins" /usr/{,local/}share/terraform/plugins; do
    if compgen -G "$folder/*/hashicorp/$1" >/dev/null; then return 0; fi
  done
  return 1
}

# Installs conda-forge packages into the tools folder, or fails where no installer exists.
install_from_conda_forge() {
  local conda verb=create
  conda=$(command -v micromamba || command -v mamba || command -v conda) || return 1
  [ ! -d "$tools/conda-meta" ] || verb=install
  echo "Installing $* from conda-forge" >&2
  "$conda" "$verb" --yes --quiet --prefix "$tools" --override-channels --channel conda-forge "$@" >&2
}

install_tools() {
  local provider needed=() wanted=() advice=()
  has_tofu || { needed+=('opentofu>=1.11') && advice+=("  OpenTofu 1.11 or later, as 'tofu' on PATH"); }
  command -v vault >/dev/null || command -v bao >/dev/null || { needed+=(vault) && advice+=("  Vault or OpenBao, as 'vault' or 'bao' on PATH"); }
  has_ftxui || { needed+=('ftxui=6') && advice+=("  FTXUI 6 with its headers, under /usr or /usr/local"); }
  # These are not needed: without them, 'tofu init' downloads the providers.
  for provider in random=3 tls=4 vault=5; do
    has_provider "${provider%=*}" || wanted+=("terraform-provider-$provider")
  done
  [ $((${#needed[@]} + ${#wanted[@]})) != 0 ] || return 0

  install_from_conda_forge "${needed[@]}" "${wanted[@]}" || [ ${#needed[@]} = 0 ] ||
    give_up "Some programs are missing, and could not be installed. Put micromamba, mamba or conda on PATH and run this again, or get:" "${advice[@]}"
}

# conda-forge files the providers under another registry's name than the one that OpenTofu looks for.
mirror_providers() {
  local provider scratch registry=
  for provider in "$tools"/plugins/*/*/*/*; do
    [ -d "$provider" ] || continue
    local address=${provider#"$tools"/plugins/*/}
    if compgen -G "$cache/providers/*/$address" >/dev/null; then continue; fi
    if [ -z "$registry" ]; then
      scratch=$(mktemp -d)
      echo 'resource "random_id" "any" {}' >"$scratch/main.tf"
      registry=$(tofu -chdir="$scratch" providers -no-color 2>/dev/null | sed -n 's|.*provider\[\([^/]*\)/.*|\1|p')
      rm -r "$scratch"
    fi
    mkdir -p "$cache/providers/$registry/${address%/*}"
    cp -al "$provider" "$cache/providers/$registry/$address" 2>/dev/null || cp -aT "$provider" "$cache/providers/$registry/$address"
  done
}

# Arguments are further Debian packages.
set_up() {
  install_packages "${product_packages[@]}" "$@"
  install_tools
  mirror_providers
}
