#!/bin/bash
# Runs a command in namespaces of its own, whose network has only loopback. There a provider, a virtual machine
# and cloud-init can reach nothing but the tests' stand-ins, and all that the command starts ends with it.
set -euo pipefail
export PATH=$PATH:/usr/sbin:/sbin
here=$(dirname "$(realpath "$0")")
launcher=$here/../../resources/modules/hpc/local/launcher
# shellcheck source=resources/modules/hpc/local/launcher/namespace.sh
source "$launcher/namespace.sh"

# But for a cluster's life on a real account.
if [ -n "${HPCDECK_TEST_ACCOUNT:-}" ] && [ "${2:-}" = contract_life ]; then
  exec "$@"
fi

# These download.
bash "$launcher/cluster" image
[ "${HPCDECK_TEST_MACHINES:-virtual}" != virtual ] || bash "$here/clouds/vm_image.sh" >/dev/null
[ "${HPCDECK_TEST_CLOUD:-}" != openstack ] || bash "$here/clouds/openstack/image.sh" >/dev/null

export HPCDECK_TEST_ISOLATED=1
# shellcheck disable=SC2016
as_cluster_root unshare --net --pid --fork --kill-child --mount-proc bash -c 'ip link set lo up && "$@"; exit' bash "$@"
