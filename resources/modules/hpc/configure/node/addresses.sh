#!/bin/bash
# Before 23.11, a controller that restarts forgets the addresses of its jobs' nodes, and their next srun fails.
# So srun and slurmstepd read a slurm.conf that names every node. slurmctld and slurmd cannot, as nodes register themselves.
set -euo pipefail
version=$(dpkg-query --show --showformat='${Version}' slurm-client)
dpkg --compare-versions "$version" lt 23.11 || exit 0

# shellcheck source=/dev/null
source /etc/hpc/settings

# A job gets its SLURM_CONF from slurmstepd, so only the head's srun needs it too.
if [ "$ROLE" = head ]; then
  folder=/etc/slurm program=bin/srun
else
  folder=/var/lib/slurm/slurmd/conf-cache program=sbin/slurmstepd
  sed -i "s|\"-Z --conf-server|\"-Z -d /usr/local/$program --conf-server|" /etc/default/slurmd
fi

install -d $folder
{
  echo "Include slurm.conf"
  echo "NodeName=${NODE_PREFIX}[1-$NODE_ROOM]"
  awk '/ # hpc$/ { print "NodeName=" $2 }' /etc/hosts
} | install -m 0644 /dev/stdin $folder/all-nodes.new
mv $folder/all-nodes.new $folder/all-nodes.conf

install /dev/stdin /usr/local/$program.new <<END
#!/bin/sh
# /etc/hpc/addresses.sh says why.
[ "\${SLURM_CONF:-$folder/slurm.conf}" != $folder/slurm.conf ] || export SLURM_CONF=$folder/all-nodes.conf
exec /usr/$program "\$@"
END
mv /usr/local/$program.new /usr/local/$program
