#!/bin/bash
# For root: runs the program $2 of the folder $1 as an ordinary user, who exists only inside a mount namespace of ours.
set -euo pipefail
[ "${IN_NAMESPACE:-}" ] || IN_NAMESPACE=1 exec unshare --mount --propagation private bash "$0" "$@"

cache=${XDG_CACHE_HOME:-$HOME/.cache}/hpcdeck
id=54321
install -d -m 0700 -o $id -g $id "$cache/ordinary-user"
exec 3<"$1" 4<"$cache"
mount -t tmpfs tmpfs /mnt
mkdir /mnt/bin /mnt/home /mnt/path
mount --no-canonicalize --bind /proc/self/fd/3 /mnt/bin
mount --no-canonicalize --bind /proc/self/fd/4/ordinary-user /mnt/home

as_user() { setpriv --reuid $id --regid $id --clear-groups env -i HOME=/mnt/home USER=operator1 LANG=C.UTF-8 PATH=/mnt/path:/usr/bin:/bin "$@"; }
as_user mkdir -p /mnt/home/.cache/hpcdeck/providers
[ ! -d "$cache/providers" ] || mount --bind -o ro "$cache/providers" /mnt/home/.cache/hpcdeck/providers
for program in tofu vault bao; do
  found=$(PATH=$PATH:$cache/tools/bin command -v $program) || continue
  touch /mnt/path/$program && mount --bind "$found" /mnt/path/$program
done

# An overlay, as /etc/subuid may not exist to be mounted over.
mkdir /mnt/etc /mnt/work
mount -t overlay overlay -o lowerdir=/etc,upperdir=/mnt/etc,workdir=/mnt/work /etc
echo "operator1:x:$id:$id::/mnt/home:/bin/bash" >>/etc/passwd
echo "operator1:x:$id:" >>/etc/group
echo operator1:2000000:65536 | tee /etc/subuid >/etc/subgid

cd /mnt/home
as_user "/mnt/bin/$2" "${@:3}" 3<&- 4<&-
