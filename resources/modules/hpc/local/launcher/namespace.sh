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
# The distribution and its relatives, such as " rocky rhel centos fedora ".
distribution() {
  # shellcheck source=/dev/null
  (source /etc/os-release 2>/dev/null && echo " ${ID:-} ${ID_LIKE:-} ") || true
}

# Each argument is a program.
advice_on_programs() {
  local names=" $* "
  if [[ $names =~ \ (unshare|nsenter|flock)\  ]]; then
    names=${names/ unshare / } names=${names/ nsenter / } names=" util-linux${names/ flock / }"
  fi
  case $(distribution) in
  *' debian '* | *' ubuntu '*) names=${names/ ip / iproute2 } && echo "Run: sudo apt-get install${names/ newuidmap / uidmap }" ;;
  *' rhel '* | *' fedora '*)
    if [[ $names = *' mmdebstrap '* ]]; then
      echo "This distribution does not ship mmdebstrap, which builds the nodes' image. For a local cluster, use Debian or Ubuntu."
    else
      names=${names/ ip / iproute } && echo "Run: sudo dnf install${names/ newuidmap / shadow-utils }"
    fi
    ;;
  *) echo "Install them with this distribution's package manager." ;;
  esac
}

advice_on_namespaces() {
  if grep -qsx 1 /proc/sys/kernel/apparmor_restrict_unprivileged_userns; then
    echo "Ubuntu's AppArmor rule forbids them. Run: sudo sysctl kernel.apparmor_restrict_unprivileged_userns=0"
  elif grep -qsx 0 /proc/sys/user/max_user_namespaces; then
    echo "They are turned off. Run: sudo sysctl user.max_user_namespaces=15000"
  elif grep -qsx 0 /proc/sys/kernel/unprivileged_userns_clone; then
    echo "They are turned off. Run: sudo sysctl kernel.unprivileged_userns_clone=1"
  elif [ ! -e /proc/self/ns/time ]; then
    echo "This kernel has no time namespaces. They came with Linux 5.6."
  else
    echo "Run hpcdeck outside any container, with util-linux 2.36 or later."
  fi
}

check_machine() {
  local program missing=() wanted=(unshare nsenter flock ip socat mmdebstrap) rest='Attaching a cluster, and the clouds, work without.'
  [ "$(id -u)" = 0 ] || wanted+=(newuidmap)
  for program in "${wanted[@]}"; do
    command -v "$program" >/dev/null || missing+=("$program")
  done
  if [ ${#missing[@]} = 0 ]; then
    printf 'node tools\tok\t%s\n' "${wanted[*]}"
  else
    printf 'node tools\tmissing\tA local cluster needs %s. %s\t%s\n' "${missing[*]}" "$rest" "$(advice_on_programs "${missing[@]}")"
  fi

  if unshare --user --map-root-user --net --mount --pid --time --fork --mount-proc true 2>/dev/null; then
    printf 'user namespaces\tok\tallowed\n'
  else
    printf 'user namespaces\tmissing\tThis user may not create the user namespaces of a local cluster. %s\t%s\n' "$rest" "$(advice_on_namespaces)"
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
