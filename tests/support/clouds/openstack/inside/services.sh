#!/bin/bash
# Runs inside OpenStack's root. `prepare` configures the services, and fills their databases. `run` starts them on
# loopback, and makes /srv/cloud/ready. Three small drivers take the place of the hardware.
set -euo pipefail
export PATH=/usr/bin:/usr/sbin PYTHONPATH=/mnt PYTHONWARNINGS=ignore PYTHONDONTWRITEBYTECODE=1 HOME=/srv/cloud
mkdir -p $HOME/{log,lock,images} && cd $HOME
database=mysql+pymysql://root@127.0.0.1
keystone=http://127.0.0.1:5000/v3
login=$(printf '%s\n' auth_type=password auth_url=$keystone username=admin password=admin project_name=admin \
  user_domain_name=Default project_domain_name=Default region_name=RegionOne)

await() {
  local deadline=$((SECONDS + 600))
  until "$@" >/dev/null 2>&1; do
    [ $SECONDS -lt $deadline ] || { echo "This never came true: $*" && tail -n 5 log/* && exit 1; }
    sleep 0.5
  done
}

sql() { mariadb --socket=db.sock --skip-column-names --execute="$1"; }
has_row() { [ -n "$(sql "$1")" ]; }

# Takes the service, its type in the catalog, and the name of its file. Its own options are on the standard input.
configure() {
  rm -rf "/etc/$1/policy.d"
  cat >"/etc/$1/${3:-$1}.conf" <<END
[DEFAULT]
transport_url=rabbit://guest:guest@127.0.0.1
state_path=$HOME
use_stderr=true
host=stand-in
my_ip=127.0.0.1
$(cat)
[database]
connection=$database/$1
[oslo_concurrency]
lock_path=$HOME/lock
[oslo_middleware]
enable_proxy_headers_parsing=true
[keystone_authtoken]
$login
www_authenticate_uri=$keystone
service_type=$2
service_token_roles=admin
service_token_roles_required=true
[service_user]
send_service_user_token=true
$login
END
}

configure_all() {
  printf '%s\n' '[identity]' password_hash_rounds=4 '[cache]' enabled=true backend=dogpile.cache.memory | configure keystone identity
  printf '%s\n' bind_host=127.0.0.1 workers=0 '[paste_deploy]' flavor=keystone \
    '[glance_store]' stores=file default_store=file filesystem_store_datadir=$HOME/images | configure glance image glance-api
  printf '%s\n' '[placement_database]' connection=$database/placement | configure placement placement
  # Its lists have two entries a page.
  printf '%s\n' compute_driver=stand_in.Hypervisor enabled_apis=osapi_compute osapi_compute_listen=127.0.0.1 \
    osapi_compute_workers=1 block_device_allocate_retries_interval=1 '[api]' max_limit=2 '[api_database]' connection=$database/nova_api \
    '[conductor]' workers=1 '[scheduler]' workers=1 '[vnc]' enabled=false '[glance]' valid_interfaces=internal \
    '[cinder]' catalog_info=volumev3::internalURL '[placement]' "$login" '[neutron]' "$login" | configure nova compute
  printf '%s\n' core_plugin=ml2 service_plugins=router bind_host=127.0.0.1 api_workers=0 rpc_workers=0 \
    rpc_state_report_workers=0 dhcp_agent_notification=false router_auto_schedule=false notify_nova_on_port_status_changes=false \
    '[nova]' "$login" endpoint_type=internal '[ml2]' type_drivers=local tenant_network_types=local mechanism_drivers=stand_in \
    extension_drivers=port_security | configure neutron network
  printf '%s\n' osapi_volume_listen=127.0.0.1 osapi_volume_workers=1 enabled_backends=records \
    glance_api_servers=http://127.0.0.1:9292 '[nova]' "$login" interface=internal \
    '[records]' volume_driver=storage.Records | configure cinder volumev3
  ln -s /mnt/hypervisor.py /usr/lib/python3/dist-packages/nova/virt/stand_in.py
  echo 127.0.0.1 localhost >/etc/hosts
}

start_database() {
  mariadbd --no-defaults --user=root --datadir=$HOME/db --socket=$HOME/db.sock --bind-address=127.0.0.1 --skip-grant-tables \
    --innodb-flush-log-at-trx-commit=0 --debug-no-sync --innodb-flush-method=nosync --innodb-log-file-size=8M \
    --character-set-server=utf8 >>log/database 2>&1 &
  database_process=$!
  await sql 'select 1'
}

make_tables() {
  local name others
  for name in keystone glance placement nova nova_api nova_cell0 neutron cinder; do sql "create database $name"; done
  {
    keystone-manage db_sync
    for name in fernet credential; do keystone-manage ${name}_setup --keystone-user root --keystone-group root; done
    keystone-manage bootstrap --bootstrap-password admin --bootstrap-region-id RegionOne --bootstrap-{internal,admin}-url=$keystone
    glance-manage db_sync && placement-manage db sync && cinder-manage db sync
  } &
  others=$!
  neutron-db-manage --config-file /etc/neutron/neutron.conf upgrade heads
  nova-manage api_db sync && nova-manage cell_v2 map_cell0 && nova-manage cell_v2 create_cell --name one && nova-manage db sync
  wait $others
}

# With one thread: Keystone takes a lock of eventlet's, on which a second thread can hang for good.
start_wsgi() {
  uwsgi_python3 --http-socket "127.0.0.1:$1" --wsgi-file "/usr/bin/$2" --buffer-size 65535 \
    --add-header 'Connection: close' >"log/$2" 2>&1 &
}

start_module() { python3 -c "import sys; sys.argv[0] = '$1-$2'; from $1.cmd.$2 import main; main()" >"log/$1-$2" 2>&1 & }

start_identity() {
  RABBITMQ_NODENAME=rabbit@localhost RABBITMQ_NODE_IP_ADDRESS=127.0.0.1 RABBITMQ_MNESIA_BASE=$(mktemp -d) RABBITMQ_LOG_BASE=$HOME \
    RABBITMQ_SERVER_ADDITIONAL_ERL_ARGS='+sbwt none +sbwtdcpu none +sbwtdio none' /usr/lib/rabbitmq/bin/rabbitmq-server >log/queue 2>&1 &
  start_wsgi 5000 keystone-wsgi-public
  start_wsgi 8778 placement-api
  await curl -f $keystone
  await bash -c ': </dev/tcp/127.0.0.1/5672'
}

start_others() {
  local name port
  sql 'update nova.services set last_seen_up = null; delete from cinder.services'
  start_module glance api
  neutron-server --config-file /etc/neutron/neutron.conf >log/neutron 2>&1 &
  for name in api conductor scheduler compute; do start_module nova $name; done
  for name in api scheduler volume; do start_module cinder $name; done
  for port in 9292 9696 8774 8776; do await curl --max-time 5 127.0.0.1:$port; done
  await has_row 'select 1 from nova.services where topic = "compute" and last_seen_up is not null'
  await grep -q 'Driver post RPC initialization completed' log/cinder-volume
}

if [ "$1" = prepare ]; then
  configure_all
  mariadb-install-db --no-defaults --user=root --datadir=$HOME/db --innodb-log-file-size=8M
  start_database
  make_tables
  start_identity
  python3 /mnt/seed.py catalog
  start_others
  nova-manage cell_v2 discover_hosts
  python3 /mnt/seed.py offers
  kill "$database_process"
  wait "$database_process"
  rm log/*
else
  start_database
  start_identity
  start_others
  touch ready
  wait
fi
