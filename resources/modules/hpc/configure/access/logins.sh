#!/bin/bash
# Says how each person logs in on the head, and ends the logins of those who no longer may.
# It runs as root, among the unpacked files, once the accounts are there.
set -euo pipefail
conf=/etc/ssh/sshd_config.d/02-hpc-people.conf
keys=/etc/ssh/admin_keys
# The digest of each password's hash as it was set, by which `hpcdeck audit` tells one that was changed by hand.
digests=/etc/hpc/passwords
# "NAME UID" of those who were set up before.
known=/etc/hpc/logins
# "NAME UID KEY" of those who were removed, so that hpcdeck gives their uid and home to nobody else.
former=/etc/hpc/former
# The keys that were replaced or removed. sshd refuses them also where a user has listed them again.
retired=/etc/ssh/retired_keys

# How each user logs in: "key", "password" or "suspended". A class has hundreds, so the loops below start few programs.
declare -A login_of
while read -r name way; do login_of[$name]=$way; done <logins

# The type and the text of the key in that file. One line that sshd cannot read would make it refuse all keys.
key_in() { ! ssh-keygen -l -f "$1" >/dev/null 2>&1 || cut -d' ' -f1,2 "$1"; }

# Replaces file $1 with the standard input, whole or not at all.
put() { install -m 0644 /dev/stdin "$1.new" && mv "$1.new" "$1"; }

has_key_already() {
  local wanted present
  [ -e "keys/$1" ] && [ -e "$keys/$1" ] || return 1
  mapfile wanted <"keys/$1"
  mapfile present <"$keys/$1"
  [ "${wanted[*]}" = "${present[*]}" ]
}

retire_old_keys() {
  local name old
  touch $retired
  while read -r name _; do
    if [ ! -e "$keys/$name" ] || has_key_already "$name"; then continue; fi
    old=$(key_in "$keys/$name")
    if [ -n "$old" ] && [ "$old" != "$(key_in "keys/$name")" ]; then
      sort -u $retired - <<<"$old" | put $retired
    fi
  done <$known
}

# A retired key that someone has been given again opens their account, and no other.
describe_exceptions() {
  local file key
  install -d $retired.d
  while read -r file; do
    key=$(key_in "$file")
    if [ -n "$key" ] && grep -qxF "$key" $retired; then
      { grep -vxF "$key" $retired || true; } | put "$retired.d/${file#keys/}.keys"
      printf 'Match User %s\n  RevokedKeys %s\n' "${file#keys/}" "$retired.d/${file#keys/}.keys"
    fi
  done < <(grep -lsFf $retired keys/*)
}

make_homes() {
  local name owner uid home
  local -A owner_of uid_of
  while read -r owner uid home; do owner_of[$home]=$owner uid_of[$home]=$uid; done < <(stat -c '%U %u %n' /home/*)
  for name in "${!login_of[@]}"; do
    home=/home/$name
    if [ ! -e "$home" ]; then
      mkhomedir_helper "$name" 0027
    elif [ "${owner_of[$home]}" != "$name" ]; then
      echo "$home belongs to the uid ${uid_of[$home]}, and not to $name." >&2
      return 1
    fi
  done
}

# A password that its owner has changed stays until it is renewed.
set_passwords_and_keys() {
  local name digest file hash stale=() lines=()
  local -A new_digests
  while read -r digest file; do
    name=${file#hashes/}
    stale+=("$keys/$name")
    if [ ! -e "$digests/$name" ] || [ "$(<"$digests/$name")" != "$digest" ]; then
      read -r hash <"$file" || true
      lines+=("$name:$hash")
      new_digests[$name]=$digest
    fi
  done < <(sha256sum hashes/* 2>/dev/null)
  for name in "${!login_of[@]}"; do
    [ ! -e "hashes/$name" ] || continue
    has_key_already "$name" || install -m 0644 "keys/$name" "$keys/$name"
    lines+=("$name:!")
    stale+=("$digests/$name")
  done
  [ ${#lines[@]} = 0 ] || printf '%s\n' "${lines[@]}" | chpasswd -e
  for name in "${!new_digests[@]}"; do echo "${new_digests[$name]}" >"$digests/$name"; done
  rm -f "${stale[@]}"
}

describe_logins() {
  echo "RevokedKeys $retired"
  awk '$2 != "suspended" { print "AllowUsers", $1 }' logins
  awk '$2 == "password" { print "Match User", $1; print "  PasswordAuthentication yes" }' logins
  describe_exceptions
}

# Not every release has lastlog, and none notes a login without a terminal.
note_logins() {
  install -d -m 0700 /var/lib/hpc-logins
  # shellcheck disable=SC2016
  printf '#!/bin/sh\necho "$PAM_RHOST" >"/var/lib/hpc-logins/$PAM_USER"\n' | install /dev/stdin /etc/hpc/note_login
  grep -q note_login /etc/pam.d/sshd ||
    echo 'session optional pam_exec.so quiet type=open_session /etc/hpc/note_login' >>/etc/pam.d/sshd
}

install -d -m 0700 $digests
touch $known
read -r name digest <consumer
[ -e "$digests/$name" ] || echo "$digest" >"$digests/$name"
note_logins
retire_old_keys

make_homes
set_passwords_and_keys

if [ "$(describe_logins)" != "$(cat $conf 2>/dev/null)" ]; then
  describe_logins | put $conf
  service ssh reload
fi

while read -r name uid; do
  if [ -z "${login_of[$name]:-}" ]; then
    echo "$name $uid $(key_in "$keys/$name" | cut -d' ' -f2)" >>$former
    rm -f "$keys/$name" "$digests/$name" "/var/lib/hpc-logins/$name" "/var/spool/cron/crontabs/$name"
    pkill -KILL -u "$uid" || true
  elif [ "${login_of[$name]}" = suspended ]; then
    pkill -KILL -u "$uid" -x 'sshd|sshd-session' || true
  fi
done <$known
tr : ' ' </etc/hpc/accounts >$known
