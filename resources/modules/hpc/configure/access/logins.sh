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

# How that user logs in: "key", "password", "suspended", or nothing for one who was removed.
login_of() { awk -v name="$1" '$1 == name { print $2 }' logins; }

# The type and the text of the key in that file. One line that sshd cannot read would make it refuse all keys.
key_in() { ! ssh-keygen -l -f "$1" >/dev/null 2>&1 || cut -d' ' -f1,2 "$1"; }

# Replaces file $1 with the standard input, whole or not at all.
put() { install -m 0644 /dev/stdin "$1.new" && mv "$1.new" "$1"; }

retire_old_keys() {
  local name old
  touch $retired
  while read -r name _; do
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
  for file in keys/*; do
    key=$(key_in "$file")
    if [ -n "$key" ] && grep -qxF "$key" $retired; then
      { grep -vxF "$key" $retired || true; } | put "$retired.d/${file#keys/}.keys"
      printf 'Match User %s\n  RevokedKeys %s\n' "${file#keys/}" "$retired.d/${file#keys/}.keys"
    fi
  done
}

make_home() {
  local home=/home/$1
  if [ ! -e "$home" ]; then
    mkhomedir_helper "$1" 0027
  elif [ "$(stat -c %U "$home")" != "$1" ]; then
    echo "$home belongs to the uid $(stat -c %u "$home"), and not to $1." >&2
    return 1
  fi
}

# A password that its owner has changed stays until it is renewed.
set_password() {
  local digest
  digest=$(sha256sum <"hashes/$1" | cut -d' ' -f1)
  ! grep -qsx "$digest" "$digests/$1" || return 0
  printf '%s:%s\n' "$1" "$(<"hashes/$1")" | chpasswd -e
  echo "$digest" >"$digests/$1"
}

set_key() {
  install -m 0644 "keys/$1" "$keys/$1"
  usermod --password '!' "$1"
  rm -f "$digests/$1"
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

while read -r name _; do
  make_home "$name"
  if [ -e "hashes/$name" ]; then set_password "$name" && rm -f "$keys/$name"; else set_key "$name"; fi
done <logins

if [ "$(describe_logins)" != "$(cat $conf 2>/dev/null)" ]; then
  describe_logins | put $conf
  service ssh reload
fi

while read -r name uid; do
  if [ -z "$(login_of "$name")" ]; then
    echo "$name $uid $(key_in "$keys/$name" | cut -d' ' -f2)" >>$former
    rm -f "$keys/$name" "$digests/$name" "/var/lib/hpc-logins/$name" "/var/spool/cron/crontabs/$name"
    pkill -KILL -u "$uid" || true
  elif [ "$(login_of "$name")" = suspended ]; then
    pkill -KILL -u "$uid" -x 'sshd|sshd-session' || true
  fi
done <$known
tr : ' ' </etc/hpc/accounts >$known
