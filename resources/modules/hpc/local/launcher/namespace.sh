#!/bin/bash
# The user namespace in which this user is root of a cluster, and what the machine needs for it.

fail() {
  echo "$*" >&2
  exit 1
}

close_inherited_files() {
  local file descriptor
  for file in /proc/"$BASHPID"/fd/*; do
    descriptor=${file##*/}
    if [ "$descriptor" -gt 2 ] && [ "$descriptor" -lt 255 ]; then exec {descriptor}>&-; fi
  done
}

# The first of this user's 65,536 subordinate ids in file $1.
first_subordinate_id() {
  awk -F: -v name="$(id -un)" -v id="$(id -u)" '($1 == name || $1 == id) && $3 >= 65535 { print $2; exit }' "$1" 2>/dev/null
}

# Maps this user to root in process $1, and a range of spare ids to the nodes' other accounts.
map_ids() {
  local kind own first
  for kind in uid gid; do
    own=$(id "-${kind:0:1}")
    if [ "$(id -u)" = 0 ]; then
      # Root needs no entry in /etc/subuid. In a container it may have only the first 65,536 ids.
      first=1
      if grep -q 4294967295 "/proc/self/${kind}_map"; then first=1879048193; fi
      # The kernel takes the whole map in one write.
      printf '0 %s 1\n1 %s 65535\n' "$own" "$first" | dd of="/proc/$1/${kind}_map" bs=1k iflag=fullblock status=none
    else
      "new${kind}map" "$1" 0 "$own" 1 1 "$(first_subordinate_id "/etc/sub$kind")" 65535
    fi
  done
}

as_cluster_root() {
  local child
  # shellcheck disable=SC2016
  unshare --user sh -c 'until grep -q . /proc/self/gid_map; do sleep 0.01; done; exec "$@"' sh "$@" <&0 &
  child=$!
  while [ "$(readlink "/proc/$child/ns/user")" = "$(readlink /proc/self/ns/user)" ]; do sleep 0.01; done
  map_ids "$child" || kill -KILL "$child" 2>/dev/null
  wait "$child"
}

# Prints one line per prerequisite: its name, "ok" or "missing", and the detail or remedy, separated by tabs.
check_machine() {
  local program missing=() wanted=(unshare:util-linux nsenter:util-linux flock:util-linux ip:iproute2 socat:socat mmdebstrap:mmdebstrap)
  [ "$(id -u)" = 0 ] || wanted+=(newuidmap:uidmap)
  for program in "${wanted[@]}"; do
    command -v "${program%:*}" >/dev/null || missing+=("${program#*:}")
  done
  if [ ${#missing[@]} = 0 ]; then
    printf 'node tools\tok\t%s\n' "${wanted[*]%:*}"
  else
    printf 'node tools\tmissing\tSome programs are not installed.\tRun: sudo apt-get install %s\n' "${missing[*]}"
  fi

  if unshare --user --map-root-user --net --mount --pid --time --fork --mount-proc true 2>/dev/null; then
    printf 'user namespaces\tok\tallowed\n'
  else
    printf 'user namespaces\tmissing\tThis user may not create user namespaces.\t%s\n' \
      "On Ubuntu run: sudo sysctl kernel.apparmor_restrict_unprivileged_userns=0. Elsewhere raise user.max_user_namespaces, or leave the container."
  fi

  if [ "$(id -u)" = 0 ]; then
    printf 'subuid\tok\troot needs no range\n'
  elif [ -n "$(first_subordinate_id /etc/subuid)" ] && [ -n "$(first_subordinate_id /etc/subgid)" ]; then
    printf 'subuid\tok\tfrom %s\n' "$(first_subordinate_id /etc/subuid)"
  else
    printf 'subuid\tmissing\tThis user has no range in /etc/subuid and /etc/subgid.\t%s\n' \
      "Run: sudo usermod --add-subuids 1000000-1065535 --add-subgids 1000000-1065535 $(id -un)"
  fi
}
