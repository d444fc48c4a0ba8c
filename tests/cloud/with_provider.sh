#!/bin/bash
# Runs a suite with OVH's provider from wherever `tofu init` finds it.
set -euo pipefail
cache=${XDG_CACHE_HOME:-$HOME/.cache}/hpcdeck
export PATH=$PATH:$cache/tools/bin

folder=$(mktemp -d)
trap 'rm -rf "$folder"' EXIT
cp "$(dirname "$0")/../../resources/modules/hpc/ovh/versions.tf" "$folder"
tofu -chdir="$folder" init -input=false -no-color >"$folder/init.log" 2>&1 || {
  cat "$folder/init.log" >&2
  echo "These tests need OVH's provider, and tofu init could not get it." >&2
  exit 1
}

cat >"$folder/tofurc" <<END
provider_installation {
  filesystem_mirror { path = "$folder/.terraform/providers" }
  filesystem_mirror { path = "$cache/providers" }
}
END
export TF_CLI_CONFIG_FILE=$folder/tofurc
"$(dirname "$0")/../support/isolated.sh" "$@"
