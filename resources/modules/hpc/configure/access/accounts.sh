#!/bin/bash
# Gives a node the people's accounts, and removes those of people who have left. Their files stay.
# It also names the nodes of the other groups. access.tf puts `accounts`, as NAME:UID, `hosts` and `first_admin_key` before it.
set -euo pipefail
ours=/etc/hpc/accounts
touch $ours

# They come first, as their addresses may also stand for nodes that the group compute does not have.
{ printf %s "${hosts?}" | sed 's/$/ # hpc/' && grep -v ' # hpc$' /etc/hosts; } >/etc/hosts.new
chmod 0644 /etc/hosts.new
mv /etc/hosts.new /etc/hosts
[ ! -e /etc/hpc/addresses.sh ] || bash /etc/hpc/addresses.sh

while read -r account; do
  if [[ " ${accounts?} " != *" $account "* ]] && id "${account%:*}" >/dev/null 2>&1; then
    userdel --force "${account%:*}"
  fi
done <$ours

for account in $accounts; do
  name=${account%:*} uid=${account#*:}
  found=$(id -u "$name" 2>/dev/null) || found=''
  if [ -n "$found" ] && [ "$found" != "$uid" ]; then
    echo "$(hostname) has an account $name already, with the uid $found." >&2
    exit 1
  fi
  grep -qxF "$account" $ours || echo "$account" >>$ours
  getent group "$name" >/dev/null || groupadd --gid "$uid" "$name"
  [ -n "$found" ] || useradd --uid "$uid" --gid "$name" --shell /bin/bash --no-create-home "$name"
done
xargs -r -n 1 <<<"$accounts" >$ours

# A cloud puts the key that it was told of there. sshd lets no root in, but a retired key should be nowhere.
[ ! -s /root/.ssh/authorized_keys ] || sed -i "\|${first_admin_key:?}|d" /root/.ssh/authorized_keys
