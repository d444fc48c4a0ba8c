#!/bin/bash
# The head's accounting: slurmdbd, and a MariaDB that listens on its own socket alone. controller.sh sources it.

dbd_conf=/etc/slurm/slurmdbd.conf

has_accounting() { grep -qi '^AccountingStorageType=.*slurmdbd' "${conf:?}"; }

# A local node has no way out, so its launcher has put the packages there.
install_accounting() {
  install -D -m 0644 /dev/stdin /etc/mysql/mariadb.conf.d/90-hpc.cnf <<'END'
[mariadbd]
skip-networking
innodb_buffer_pool_size = 256M
innodb_lock_wait_timeout = 900
END
  if [ "$(dpkg-query -W -f '${db:Status-Status}' slurmdbd mariadb-server 2>/dev/null)" = installedinstalled ]; then
    return
  elif [ "$VIRTUAL_MACHINES" = true ]; then
    retry install_packages slurmdbd mariadb-server
  else
    DEBIAN_FRONTEND=noninteractive without_starting apt-get install -y --no-install-recommends /home/.packages/*.deb
  fi
}

# The password is made here, and stays in the one file that slurmdbd reads.
configure_slurmdbd() {
  local password
  password=$(head -c 24 /dev/urandom | base32 | tr -d =)
  mariadb <<END
CREATE DATABASE IF NOT EXISTS slurm_acct_db;
CREATE OR REPLACE USER slurm@localhost IDENTIFIED BY '$password';
GRANT ALL ON slurm_acct_db.* TO slurm@localhost;
END
  install -o slurm -g slurm -m 0600 /dev/stdin $dbd_conf <<END
DbdHost=$HEAD_NAME
SlurmUser=slurm
LogFile=/var/log/slurm/slurmdbd.log
PidFile=/var/lib/slurm/slurmdbd.pid
StorageType=accounting_storage/mysql
StorageUser=slurm
StoragePass=$password
PurgeJobAfter=24months
PurgeStepAfter=24months
END
}

start_accounting() {
  install_accounting
  [ "$HAS_VOLUME" = false ] || keep_on_volume database "$(database_folder)"
  enable_service mariadb
  [ -e $dbd_conf ] || configure_slurmdbd
  enable_service slurmdbd
  timeout 600 bash -c 'until : >/dev/tcp/127.0.0.1/6819; do sleep 0.2; done' 2>/dev/null
}

turn_accounting_on() {
  local option
  start_accounting
  # From 24.11 on a controller makes up an id for its cluster, and dies where the database then gives it another.
  rm -f /var/lib/slurm/slurmctld/clustername
  set_option AccountingStorageHost "$HEAD_NAME"
  set_option AccountingStoreFlags job_script
  [ "$VIRTUAL_MACHINES" = false ] || set_option AccountingStorageTRES gres/gpu
  set_option JobAcctGatherType jobacct_gather/linux
  set_option PriorityType priority/multifactor
  # A cluster that has run without this may have users whom it would lock out. hpcdeck offers it with the first limit.
  if is_first_head; then
    # With "safe", a job starts only if its account's budget will last, and is never ended for that.
    set_option AccountingStorageEnforce limits,qos,safe
    for option in PriorityWeight{FairShare,QOS,Assoc}; do set_option "$option" 10000; done
    # Until Slurm next works out fair share, a new user has none.
    set_option PriorityCalcPeriod 1
  fi
  set_option AccountingStorageType accounting_storage/slurmdbd
  # Accounting that the operator has set up by hand has no such mark, and is never turned off.
  touch /etc/hpc/accounting
}

# The database stays on the disk.
turn_accounting_off() {
  local option
  for option in AccountingStorage{Type,Host,TRES,Enforce} AccountingStoreFlags JobAcctGatherType Priority{Type,CalcPeriod,Weight{FairShare,QOS,Assoc}}; do
    set_option "$option" ''
  done
  disable_service slurmdbd
  disable_service mariadb
  rm /etc/hpc/accounting
}
