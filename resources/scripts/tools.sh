#!/bin/bash
# Installs the programs that hpcdeck runs and the machine lacks, into the user's cache. `hpcdeck setup` and ./run both use it.

cache=${XDG_CACHE_HOME:-$HOME/.cache}/hpcdeck
tools=$cache/tools
export PATH=$PATH:$tools/bin:/usr/sbin:/sbin

give_up() {
  printf '%s\n' "$@" >&2
  exit 1
}

has_tofu() {
  local program version
  for program in tofu "$tools/bin/tofu"; do
    version=$("$program" version 2>/dev/null | sed -n 's/^OpenTofu v//p')
    if [ -n "$version" ] && printf '1.11\n%s\n' "$version" | sort -CV; then return 0; fi
  done
  return 1
}

# OpenTofu looks in the last two by itself.
has_provider() {
  local folder
  for folder in "$cache/providers" "$tools/plugins" "$HOME/.terraform.d/plugins" /usr/{,local/}share/terraform/plugins; do
    if compgen -G "$folder/*/hashicorp/$1" >/dev/null; then return 0; fi
  done
  return 1
}

find_conda() { command -v micromamba || command -v mamba || command -v conda; }

# Installs conda-forge packages into the tools folder, or fails where no installer exists.
install_from_conda_forge() {
  local conda verb=create
  conda=$(find_conda) || return 1
  [ ! -d "$tools/conda-meta" ] || verb=install
  echo "Installing $* from conda-forge" >&2
  "$conda" "$verb" --yes --quiet --prefix "$tools" --override-channels --channel conda-forge "$@" >&2
}

install_tools() {
  local provider needed=() wanted=() advice=()
  has_tofu || { needed+=('opentofu>=1.11') && advice+=("  OpenTofu 1.11 or later, as 'tofu' on PATH"); }
  command -v vault >/dev/null || command -v bao >/dev/null || { needed+=(vault) && advice+=("  Vault or OpenBao, as 'vault' or 'bao' on PATH"); }
  # These are not needed: without them, 'tofu init' downloads the providers.
  for provider in random=3 tls=4 vault=5; do
    has_provider "${provider%=*}" || wanted+=("terraform-provider-$provider")
  done
  # Only AWS needs a curl that signs requests, as that of EL8 cannot.
  curl --aws-sigv4 aws:amz --version &>/dev/null || [ -x "$tools/bin/curl" ] || wanted+=(curl)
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
