# Turns names into ids, pins them, and stops a deployment that cannot work before any instance is made.
# A message starts with the input at fault, so that a form can show it there.

locals {
  # Most data sources do not read the project from the environment, as resources do. This one does.
  project = data.ovh_cloud_floating_ips.project.service_name

  flavors = { for flavor in data.ovh_cloud_project_flavors.region.flavors : flavor.name => flavor... if flavor.os_type == "linux" }
  images  = [for image in data.ovh_cloud_project_images.region.images : "${image.creation_date} ${image.id}" if image.name == var.image]

  compute_flavor = try(local.flavors[var.compute_flavor][0], null)

  # The flavor of each instance that this very plan orders. What already runs is not judged again,
  # so a quota that is used up or a flavor that is retired blocks neither a renewal nor a shrink.
  ordered = [
    for order in concat([terraform_data.head_order], values(terraform_data.compute_order)) :
    order.input.flavor if order.input.at == plantimestamp()
  ]
  over_quota = [
    for name in distinct(local.ordered) : name
    if try(!local.flavors[name][0].available || local.flavors[name][0].quota < length([for other in local.ordered : other if other == name]), false)
  ]

  vlan_holders = [
    for network in data.ovh_cloud_project_network_privates.project.networks : network.name
    if network.vlan_id == var.vlan_id && !endswith(network.name, var.deployment_id)
  ]
}

data "ovh_cloud_floating_ips" "project" {
  service_name = var.project_id
}

data "ovh_cloud_project_flavors" "region" {
  service_name = local.project
  region       = var.region
}

data "ovh_cloud_project_images" "region" {
  service_name = local.project
  region       = var.region
}

data "ovh_cloud_project_network_privates" "project" {
  service_name = local.project
}

# The id behind a name changes whenever OVH republishes the image, and a new id would replace every node.
resource "terraform_data" "image" {
  input            = try(split(" ", reverse(sort(local.images))[0])[1], null)
  triggers_replace = [var.region, var.image]

  lifecycle {
    ignore_changes = [input]
  }
}

resource "terraform_data" "head_order" {
  input            = { at = plantimestamp(), flavor = var.head_flavor, flavor_id = try(local.flavors[var.head_flavor][0].id, null) }
  triggers_replace = [var.region, var.head_flavor]

  lifecycle {
    ignore_changes = [input]
  }
}

resource "terraform_data" "compute_order" {
  for_each = module.common.compute_nodes

  input            = { at = plantimestamp(), flavor = var.compute_flavor, flavor_id = try(local.compute_flavor.id, null) }
  triggers_replace = [var.region, var.compute_flavor]

  lifecycle {
    ignore_changes = [input]
  }
}

# In MiB. OVH's provider documents a flavor's memory in GiB, and OVH's command line in MiB. No flavor has
# 256 GiB, or under 256 MiB, for each vCPU. One that is no longer offered is taken to be small.
resource "terraform_data" "compute_size" {
  input = try(
    local.compute_flavor.ram * (local.compute_flavor.ram < 256 * local.compute_flavor.vcpus ? 1024 : 1),
    1024 * var.compute_cpus,
  )
  triggers_replace = [var.region, var.compute_flavor]

  lifecycle {
    ignore_changes = [input]
  }
}

resource "terraform_data" "checks" {
  lifecycle {
    precondition {
      condition     = terraform_data.image.input != null
      error_message = "image: ${var.region} has no image named \"${var.image}\"."
    }

    precondition {
      condition     = terraform_data.head_order.input.flavor_id != null
      error_message = "head_flavor: ${var.region} has no flavor \"${var.head_flavor}\". It has: ${join(", ", keys(local.flavors))}."
    }

    precondition {
      condition     = alltrue([for order in terraform_data.compute_order : order.input.flavor_id != null])
      error_message = "compute_flavor: ${var.region} has no flavor \"${var.compute_flavor}\". It has: ${join(", ", keys(local.flavors))}."
    }

    precondition {
      condition     = try(var.compute_cpus <= local.compute_flavor.vcpus, true)
      error_message = "compute_cpus: The flavor ${var.compute_flavor} has only ${try(local.compute_flavor.vcpus, 0)} vCPUs. Use fewer, or a larger flavor."
    }

    precondition {
      condition     = length(local.over_quota) == 0
      error_message = "compute_node_count: The project's quota in ${var.region} does not allow that many more instances of ${join(" and ", local.over_quota)}. Use fewer nodes, or raise the quota."
    }

    precondition {
      condition     = length(local.vlan_holders) == 0
      error_message = "vlan_id: The network ${join(", ", local.vlan_holders)} already holds VLAN ${var.vlan_id}. Choose another."
    }
  }
}
