#!/bin/bash
# bare_root.sh HOME COMMAND...
# Runs the command as an ordinary user, in a root that has only glibc 2.28, a shell, ssh and that home.
# The folder "opt" of the home is also at "/opt/read only". The root shares this machine's network.
set -euo pipefail
home=$(realpath "$1")
cd "$(dirname "$(realpath "$0")")/../.."
# shellcheck source=scripts/setup.sh
source scripts/setup.sh
own=$cache/bare-root
install_environment "$own" bash openssh bubblewrap
glibc=$toolchain/x86_64-conda-linux-gnu/sysroot

exec "$own/bin/bwrap" --unshare-user --uid 1000 --gid 1000 --unshare-pid --die-with-parent \
  --ro-bind "$glibc/lib64" /lib64 --ro-bind "$glibc/usr/lib/locale" /usr/lib/locale --ro-bind "$own" "$own" \
  --symlink "$own/bin/bash" /bin/sh --symlink "$own/bin/ssh" /bin/ssh --symlink "$own/bin/ssh-keygen" /bin/ssh-keygen \
  --ro-bind-data 8 /etc/passwd --dev /dev --proc /proc --tmpfs /tmp \
  --bind "$home" /home/ada --ro-bind "$home/opt" '/opt/read only' --chdir /home/ada \
  --clearenv --setenv HOME /home/ada --setenv PATH /bin --setenv TERM xterm \
  "${@:2}" 8<<<'ada:x:1000:1000::/home/ada:/bin/sh'
