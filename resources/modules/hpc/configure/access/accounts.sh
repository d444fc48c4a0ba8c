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

# useradd would take seconds for a class, as it rewrites four files for each person. This adds them all under its lock.
python3 - $ours "$accounts" <<'END'
import fcntl, os, pwd, socket, sys

def add_lines(path, lines):
    with open(path, "a+") as file:
        file.seek(0)
        names = {line.split(":")[0].strip() for line in file}
        file.writelines(line + "\n" for line in lines if line.split(":")[0] not in names)
        file.flush()
        os.fsync(file)

new = []
with open("/etc/.pwd.lock", "a") as lock:
    fcntl.lockf(lock, fcntl.LOCK_EX)
    owners = {user.pw_uid: user.pw_name for user in pwd.getpwall()}
    for name, uid in (account.split(":") for account in sys.argv[2].split()):
        try:
            if (found := pwd.getpwnam(name).pw_uid) != int(uid):
                sys.exit(f"{socket.gethostname()} has an account {name} already, with the uid {found}.")
        except KeyError:
            if int(uid) in owners:
                sys.exit(f"{socket.gethostname()} has given the uid {uid} to {owners[int(uid)]} already.")
            new.append((name, uid))
    if new:
        add_lines(sys.argv[1], [f"{name}:{uid}" for name, uid in new])
        add_lines("/etc/gshadow", [f"{name}:!::" for name, _ in new])
        add_lines("/etc/group", [f"{name}:x:{uid}:" for name, uid in new])
        add_lines("/etc/shadow", [f"{name}:!::0:99999:7:::" for name, _ in new])
        add_lines("/etc/passwd", [f"{name}:x:{uid}:{uid}::/home/{name}:/bin/bash" for name, uid in new])
END
for account in $accounts; do echo "$account"; done >$ours

# A cloud puts the key that it was told of there. sshd lets no root in, but a retired key should be nowhere.
[ ! -s /root/.ssh/authorized_keys ] || sed -i "\|${first_admin_key:?}|d" /root/.ssh/authorized_keys
