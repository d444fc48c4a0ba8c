# Turns names into ids, pins them, and stops a deployment that cannot work before any instance is made.
# A message starts with the input at fault, so that a form can show it there.

locals {
  kinds = module.design.kinds

  # The empty name stands for the default.
  flavor_names = toset([for name in concat([var.head_flavor, var.compute_flavor], compact(values(var.node_groups)[*].flavor)) : name == null ? "" : name])
  network_name = var.external_network == null ? "" : var.external_network

  default_flavor = try(terraform_data.flavor[""].input.name, null)
  flavors        = { for pin in terraform_data.flavor : pin.input.name => pin.input... }
  flavor_of      = { for name, kind in local.kinds : name => local.flavors[kind.flavor][0] }

  image_ids = { for name in keys(data.openstack_images_image_ids_v2.named) : name => concat(data.openstack_images_image_ids_v2.named[name].ids, data.openstack_images_image_ids_v2.alike[name].ids) }
  image_of  = { for name, kind in local.kinds : name => try(local.image_ids[kind.image][0], terraform_data.named_image[kind.image].input) }

  is_recent  = { for key, first in terraform_data.first_asked : key => timecmp(timeadd(first.input, "24h"), plantimestamp()) > 0 }
  imageless  = [for name, image in terraform_data.named_image : name if image.input == null]
  overstated = [for name, group in module.design.groups : name if try(group.cpus > local.flavor_of[name].vcpus, false)]
}

data "openstack_identity_auth_scope_v3" "runner" {
  region = var.region
  name   = "runner"
}

# A look-up fails once its flavor is retired, or a second one fits it, and would stop every plan, even that of a destroy.
# So each is made only on its first day.
resource "terraform_data" "first_asked" {
  for_each = toset(concat(formatlist("flavor %s", local.flavor_names), ["network ${local.network_name}"]))

  input = plantimestamp()

  lifecycle {
    ignore_changes = [input]
  }
}

# 8 GB are 7,630 MiB.
data "openstack_compute_flavor_v2" "named" {
  for_each = toset([for name in local.flavor_names : name if local.is_recent["flavor ${name}"]])

  region  = var.region
  name    = each.key == "" ? null : each.key
  vcpus   = each.key == "" ? 2 : null
  min_ram = each.key == "" ? 7630 : null
}

resource "terraform_data" "flavor" {
  for_each = local.flavor_names

  input = try({ for fact in ["id", "name", "vcpus", "ram", "disk"] : fact => data.openstack_compute_flavor_v2.named[each.key][fact] }, null)

  lifecycle {
    ignore_changes = [input]
  }
}

data "openstack_networking_network_v2" "external" {
  count = local.is_recent["network ${local.network_name}"] ? 1 : 0

  region   = var.region
  name     = var.external_network
  external = true
}

resource "terraform_data" "external_network" {
  input            = try({ id = data.openstack_networking_network_v2.external[0].id, name = data.openstack_networking_network_v2.external[0].name }, null)
  triggers_replace = local.network_name

  lifecycle {
    ignore_changes = [input]
  }
}

data "openstack_images_image_ids_v2" "named" {
  for_each = toset(values(local.kinds)[*].image)

  region = var.region
  name   = each.key
  sort   = "created_at:desc"
}

# Each site spells its images in its own way, so "Ubuntu 24.04" also finds ubuntu-24.04-noble-x64.
data "openstack_images_image_ids_v2" "alike" {
  for_each = toset(values(local.kinds)[*].image)

  region     = var.region
  visibility = "public"
  name_regex = can(regex("^(Ubuntu|Debian) [0-9.]+$", each.key)) ? "(?i)${replace(each.key, " ", "[ _-]*")}([^0-9]|$)" : "^$"
  sort       = "created_at:desc"
}

# So that an image that is withdrawn stops no plan.
resource "terraform_data" "named_image" {
  for_each = local.image_ids

  input = try(each.value[0], null)

  lifecycle {
    ignore_changes = [input]
  }
}

resource "terraform_data" "checks" {
  lifecycle {
    precondition {
      condition     = coalesce(var.project_id, data.openstack_identity_auth_scope_v3.runner.project_id) == data.openstack_identity_auth_scope_v3.runner.project_id
      error_message = "project_id: The login is for the project ${data.openstack_identity_auth_scope_v3.runner.project_id}. Use one for the other, or leave it out."
    }

    precondition {
      condition     = length(local.imageless) == 0
      error_message = "image: ${var.region} has no image named \"${join("\" or \"", local.imageless)}\". `hpcdeck cloud images` lists them."
    }

    precondition {
      condition     = length(local.overstated) == 0
      error_message = "${contains(local.overstated, "compute") ? "compute_cpus" : "node_groups"}: ${join(" ", [for name in local.overstated : "The flavor ${local.flavor_of[name].name} has only ${local.flavor_of[name].vcpus} vCPUs."])} Use fewer, or a larger flavor."
    }

    precondition {
      condition     = !anytrue(values(local.kinds)[*].spot)
      error_message = "node_groups: OpenStack has no spot instances. Leave spot out."
    }
  }
}
