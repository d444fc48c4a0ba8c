# A Slurm cluster on OpenStack: its instances, and the volume that outlives them.

locals {
  cloud_provider       = "openstack"
  host                 = openstack_networking_floatingip_v2.head.address
  head_instance_id     = openstack_compute_instance_v2.head.id
  compute_instance_ids = { for name, node in openstack_compute_instance_v2.compute : name => node.id }
  volume_serial        = openstack_blockstorage_volume_v3.home.id
  flavor_sizes         = { for name in keys(module.design.groups) : name => { cpus = local.flavor_of[name].vcpus, memory_mb = local.flavor_of[name].ram } }
  provider_script      = ""

  addresses = {
    head   = "openstack_compute_instance_v2.head"
    nodes  = "openstack_compute_instance_v2.compute"
    volume = "openstack_blockstorage_volume_v3.home"
    switch = ["terraform_data.credential_version", "openstack_identity_application_credential_v3.head"]
  }

  # Of the volume that a kind boots from. Null where it has its flavor's disk.
  boot_volume_gb = { for name, kind in local.kinds : name => local.flavor_of[name].disk == 0 ? coalesce(kind.disk_gb, local.root_disk_gb) : kind.disk_gb }
}

resource "openstack_blockstorage_volume_v3" "home" {
  region               = var.region
  name                 = "${local.name}-home"
  size                 = var.home_size_gb
  enable_online_resize = true

  # So that a lack of addresses shows before anything else is taken.
  depends_on = [openstack_networking_floatingip_v2.head]
}

resource "terraform_data" "head_identity" {
  input = [module.configure.identity.head, local.kinds.head, openstack_blockstorage_volume_v3.home.id]
}

resource "terraform_data" "node_identity" {
  for_each = module.design.nodes

  input = [module.configure.identity[each.value.group], local.kinds[each.value.group], openstack_blockstorage_volume_v3.home.id, each.value.address]
}

resource "openstack_compute_instance_v2" "head" {
  region    = var.region
  name      = "${local.name}-head"
  flavor_id = local.flavor_of.head.id
  image_id  = local.boot_volume_gb.head == null ? local.image_of.head : null
  user_data = base64gzip("${module.configure.user_data.head}hostname: ${module.design.head.name}\n")

  # So that Slurm saves its queue.
  stop_before_destroy = true

  block_device {
    uuid                  = local.image_of.head
    source_type           = "image"
    destination_type      = local.boot_volume_gb.head == null ? "local" : "volume"
    volume_size           = local.boot_volume_gb.head
    boot_index            = 0
    delete_on_termination = true
  }

  block_device {
    uuid             = openstack_blockstorage_volume_v3.home.id
    source_type      = "volume"
    destination_type = "volume"
    boot_index       = -1
  }

  network {
    port = openstack_networking_port_v2.head.id
  }

  lifecycle {
    # The provider would rebuild, resize or start it.
    ignore_changes       = [image_id, flavor_id, block_device, user_data, power_state]
    replace_triggered_by = [terraform_data.head_identity]
  }
}

resource "openstack_compute_instance_v2" "compute" {
  for_each = module.design.nodes

  region    = var.region
  name      = local.instance_names[each.key]
  flavor_id = local.flavor_of[each.value.group].id
  image_id  = local.boot_volume_gb[each.value.group] == null ? local.image_of[each.value.group] : null
  user_data = base64gzip("${module.configure.user_data[each.value.group]}hostname: ${each.key}\n")

  block_device {
    uuid                  = local.image_of[each.value.group]
    source_type           = "image"
    destination_type      = local.boot_volume_gb[each.value.group] == null ? "local" : "volume"
    volume_size           = local.boot_volume_gb[each.value.group]
    boot_index            = 0
    delete_on_termination = true
  }

  network {
    port = openstack_networking_port_v2.compute[each.key].id
  }

  lifecycle {
    ignore_changes       = [image_id, flavor_id, block_device, user_data, power_state]
    replace_triggered_by = [terraform_data.node_identity[each.key]]
  }
}
