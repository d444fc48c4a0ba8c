# A Slurm cluster on OVHcloud: private-only instances behind a gateway, and one floating IP for the head.

locals {
  cloud_provider       = "ovh"
  host                 = ovh_cloud_floating_ip.head.id
  head_instance_id     = ovh_cloud_project_instance.head.id
  compute_instance_ids = { for name, node in ovh_cloud_project_instance.compute : name => node.id }
  volume_serial        = one(terraform_data.volume_id[*].input)
  flavor_sizes         = { for name, size in terraform_data.group_size : name => size.input }
  switch_credential    = join("", local.switch_credentials)
  provider_script      = ""

  addresses = {
    head   = "ovh_cloud_project_instance.head"
    nodes  = "ovh_cloud_project_instance.compute"
    volume = "ovh_cloud_storage_block_volume.home[0]"
    switch = ["terraform_data.credential_version", "ovh_me_api_oauth2_client.head", "ovh_iam_policy.head"]
  }

  # The subnet, the gateway and the instances know the network by its id in the region's OpenStack.
  network_id = ovh_cloud_project_network_private.cluster.regions_openstack_ids[var.region]
}

resource "ovh_cloud_project_ssh_key" "admin" {
  service_name = local.project
  name         = local.name
  public_key   = module.configure.admin_public_key
}

# replace_triggered_by fires when its subject is updated or replaced, and not when that is made again after it was
# deleted in the cloud. So each subject is held in one of these, which is updated either way.
resource "terraform_data" "region" {
  input = var.region
}

resource "terraform_data" "place" {
  input = {
    subnet  = ovh_cloud_project_network_private_subnet_v2.cluster.id
    address = ovh_cloud_floating_ip.head.id
  }
}

# A controller that starts with no state knows no node that registered with the one before it.
resource "terraform_data" "home_holder" {
  for_each = toset([module.configure.has_volume ? "volume" : "head"])

  input = each.key == "head" ? ovh_cloud_project_instance.head.id : one(terraform_data.volume_id[*].input)
}

resource "terraform_data" "head_identity" {
  input = module.configure.identity.head
}

resource "terraform_data" "node_identity" {
  for_each = module.design.nodes

  input = [module.configure.identity[each.value.group], local.image_id_of[each.value.group]]
}

resource "ovh_cloud_project_network_private" "cluster" {
  service_name = local.project
  name         = local.name
  vlan_id      = var.vlan_id
  regions      = [var.region]

  depends_on = [terraform_data.checks]

  lifecycle {
    # A pending rename would enter the plan of every renewal.
    ignore_changes = [name]
    # Updated in place, it would have no id for the new region yet.
    replace_triggered_by = [terraform_data.region]
  }
}

resource "ovh_cloud_project_network_private_subnet_v2" "cluster" {
  service_name      = local.project
  name              = local.name
  region            = var.region
  network_id        = local.network_id
  cidr              = var.cluster_cidr
  dhcp              = true
  enable_gateway_ip = true

  # DHCP ports take the lowest addresses of the pool, and nodes start at host 50.
  allocation_pools {
    start = cidrhost(var.cluster_cidr, 2)
    end   = cidrhost(var.cluster_cidr, -2)
  }

  lifecycle {
    ignore_changes = [name]
  }
}

resource "ovh_cloud_project_gateway" "cluster" {
  service_name = local.project
  name         = local.name
  region       = var.region
  model        = var.gateway_model
  network_id   = local.network_id
  subnet_id    = ovh_cloud_project_network_private_subnet_v2.cluster.id

  lifecycle {
    ignore_changes = [name]
  }
}

# A resource of its own: one that the instance creates would stay behind, billed, after destroy.
resource "ovh_cloud_floating_ip" "head" {
  service_name = local.project
  region       = var.region
  description  = local.name

  depends_on = [terraform_data.checks]

  lifecycle {
    # An update makes the address unknown in the plan, which would replace the head.
    ignore_changes = [description]
  }
}

# An instance's name holds the deployment's id, and would become its host name unless the user data gave another.
resource "ovh_cloud_project_instance" "head" {
  service_name   = local.project
  name           = "${local.name}-head"
  region         = var.region
  billing_period = "hourly"
  user_data      = "${module.configure.user_data.head}hostname: ${module.design.head.name}\n"

  boot_from {
    image_id = terraform_data.image.output
  }

  flavor {
    flavor_id = terraform_data.head_order.output.flavor_id
  }

  ssh_key {
    name = ovh_cloud_project_ssh_key.admin.name
  }

  network {
    public = false

    private {
      ip = module.design.head.address

      network {
        id        = local.network_id
        subnet_id = ovh_cloud_project_network_private_subnet_v2.cluster.id
      }

      gateway {
        id = ovh_cloud_project_gateway.cluster.id
      }

      floating_ip {
        id = ovh_cloud_floating_ip.head.current_state.id
      }
    }
  }

  lifecycle {
    # A larger gateway is a new one, and must not take the head with it. User data is for first boot only.
    ignore_changes = [network, user_data]
    # The provider plans a new flavor or image as an update, which it then cannot apply.
    replace_triggered_by = [terraform_data.place, terraform_data.head_identity, terraform_data.head_order, terraform_data.image]
  }
}

resource "ovh_cloud_project_instance" "compute" {
  for_each = module.design.nodes

  service_name   = local.project
  name           = local.instance_names[each.key]
  region         = var.region
  billing_period = "hourly"
  user_data      = "${module.configure.user_data[each.value.group]}hostname: ${each.key}\n"

  boot_from {
    image_id = local.image_id_of[each.value.group]
  }

  flavor {
    flavor_id = terraform_data.compute_order[each.key].output.flavor_id
  }

  ssh_key {
    name = ovh_cloud_project_ssh_key.admin.name
  }

  network {
    public = false

    private {
      ip = each.value.address

      network {
        id        = local.network_id
        subnet_id = ovh_cloud_project_network_private_subnet_v2.cluster.id
      }
    }
  }

  lifecycle {
    ignore_changes       = [user_data]
    replace_triggered_by = [terraform_data.node_identity[each.key], terraform_data.home_holder, terraform_data.compute_order[each.key]]
  }
}
