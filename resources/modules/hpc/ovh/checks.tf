# Turns names into ids, pins them, and stops a deployment that cannot work before any instance is made.
# A message starts with the input at fault, so that a form can show it there.

locals {
  # Most data sources do not read the project from the environment, as resources do. This one does.
  project = data.ovh_cloud_floating_ips.project.service_name

  flavors = { for flavor in data.ovh_cloud_project_flavors.region.flavors : flavor.name => flavor... if flavor.os_type == "linux" }
  images  = { for image in data.ovh_cloud_project_images.region.images : image.name => "${image.creation_date} ${image.id}"... }

  newest_image = { for name, editions in local.images : name => split(" ", reverse(sort(editions))[0])[1] }
  image_id_of  = merge({ for name in keys(module.design.groups) : name => terraform_data.image.input }, { for name, image in terraform_data.group_image : name => image.input })
  flavor_of    = { for name, group in module.design.groups : name => try(local.flavors[group.flavor][0], null) }

  unknown_flavors = distinct([for order in terraform_data.compute_order : order.input.flavor if order.input.flavor_id == null])
  overstated      = [for name, group in module.design.groups : name if try(group.cpus > local.flavor_of[name].vcpus, false)]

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
  input            = lookup(local.newest_image, var.image, null)
  triggers_replace = [var.region, var.image]

  lifecycle {
    ignore_changes = [input]
  }
}

resource "terraform_data" "group_image" {
  for_each = { for name, group in module.design.groups : name => group.image if group.image != var.image }

  input            = lookup(local.newest_image, each.value, null)
  triggers_replace = [var.region, each.value]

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
  for_each = module.design.nodes

  input            = { at = plantimestamp(), flavor = module.design.groups[each.value.group].flavor, flavor_id = try(local.flavor_of[each.value.group].id, null) }
  triggers_replace = [var.region, module.design.groups[each.value.group].flavor]

  lifecycle {
    ignore_changes = [input]
  }
}

# In MiB. OVH's provider documents a flavor's memory in GiB, and OVH's command line in MiB. No flavor has
# 256 GiB, or under 256 MiB, for each vCPU. One that is no longer offered is taken to be small.
resource "terraform_data" "group_size" {
  for_each = module.design.groups

  input = {
    cpus = try(local.flavor_of[each.key].vcpus, 1)
    memory_mb = try(
      local.flavor_of[each.key].ram * (local.flavor_of[each.key].ram < 256 * local.flavor_of[each.key].vcpus ? 1024 : 1),
      1024 * coalesce(each.value.cpus, 1),
    )
  }
  triggers_replace = [var.region, each.value.flavor]

  lifecycle {
    ignore_changes = [input]
  }
}

resource "terraform_data" "checks" {
  # An account that may not make the head's credential is found out before anything is billed.
  depends_on = [ovh_iam_policy.head]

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
      condition     = length(local.unknown_flavors) == 0
      error_message = "${contains(local.unknown_flavors, var.compute_flavor) ? "compute_flavor" : "node_groups"}: ${var.region} has no flavor \"${join("\" or \"", local.unknown_flavors)}\". It has: ${join(", ", keys(local.flavors))}."
    }

    precondition {
      condition     = alltrue([for image in terraform_data.group_image : image.input != null])
      error_message = "node_groups: ${var.region} lacks a group's image. It has: ${join(", ", keys(local.images))}."
    }

    precondition {
      condition     = length(local.overstated) == 0
      error_message = "${contains(local.overstated, "compute") ? "compute_cpus" : "node_groups"}: ${join(" ", [for name in local.overstated : "The flavor ${local.flavor_of[name].name} has only ${local.flavor_of[name].vcpus} vCPUs."])} Use fewer, or a larger flavor."
    }

    precondition {
      condition     = alltrue([for group in var.node_groups : group.disk_gb == null && !group.spot])
      error_message = "node_groups: OVH has no spot instances, and a flavor's disk has one size. Leave spot and disk_gb out."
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
