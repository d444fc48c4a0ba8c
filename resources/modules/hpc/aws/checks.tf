# Looks flavors and images up, and stops a deployment that cannot work before anything is billed.
# A message starts with the input at fault, so that a form can show it there.

locals {
  kinds = module.design.kinds

  # Each with its publisher's account, and a pattern for its names. Any other is one of the account's own.
  public_images = {
    "Ubuntu 24.04" = { owner = "099720109477", name = "ubuntu/images/hvm-ssd-gp3/ubuntu-noble-24.04-*-server-*" }
    "Debian 12"    = { owner = "136693071363", name = "debian-12-a??64-*" }
    "Debian 13"    = { owner = "136693071363", name = "debian-13-a??64-*" }
  }

  zones_of     = { for flavor, offers in data.aws_ec2_instance_type_offerings.flavor : flavor => setintersection(offers.locations, data.aws_availability_zones.region.names) }
  common_zones = sort(setintersection(values(local.zones_of)...))
  type_of      = { for name, kind in local.kinds : name => try(data.aws_ec2_instance_type.flavor[kind.flavor], null) }
  cpu_of       = { for name, type in local.type_of : name => try(contains(type.supported_architectures, "arm64"), false) ? "arm64" : "x86_64" }
  image_of     = { for name, image in terraform_data.kind_image : name => try(data.aws_ami_ids.kind[name].ids[0], image.input) }

  flavor_input = { head = "head_flavor", compute = "compute_flavor" }
  faults = flatten([
    for name, kind in local.kinds : [
      for fault in [
        local.type_of[name] == null ? "${var.region} has no flavor \"${kind.flavor}\". `hpcdeck cloud flavors` lists them." : "",
        try(local.type_of[name].hypervisor == "xen", false) ? "The flavor ${kind.flavor} is too old. Choose one that runs on Nitro." : "",
        try(kind.spot && !contains(local.type_of[name].supported_usages_classes, "spot"), false) ? "There are no spot instances of ${kind.flavor}." : "",
      ] : "${lookup(local.flavor_input, name, "node_groups")}: ${fault}" if fault != ""
    ]
  ])
  imageless  = [for name, image in terraform_data.kind_image : name if image.input == null]
  overstated = [for name, group in module.design.groups : name if try(group.cpus > local.type_of[name].default_vcpus, false)]
}

data "aws_caller_identity" "runner" {}

data "aws_partition" "runner" {}

# Local Zones are left out.
data "aws_availability_zones" "region" {
  region = var.region

  filter {
    name   = "opt-in-status"
    values = ["opt-in-not-required"]
  }
}

data "aws_ec2_instance_type_offerings" "flavor" {
  for_each = toset(values(local.kinds)[*].flavor)

  region        = var.region
  location_type = "availability-zone"

  filter {
    name   = "instance-type"
    values = [each.key]
  }
}

data "aws_ec2_instance_type" "flavor" {
  for_each = toset([for flavor, zones in local.zones_of : flavor if length(zones) > 0])

  region        = var.region
  instance_type = each.key
}

# The newest comes first.
data "aws_ami_ids" "kind" {
  for_each = local.kinds

  region = var.region
  owners = [try(local.public_images[each.value.image].owner, "self")]

  filter {
    name   = "name"
    values = [try(local.public_images[each.value.image].name, each.value.image)]
  }

  filter {
    name   = "architecture"
    values = [local.cpu_of[each.key]]
  }
}

# So that an image that is withdrawn stops no plan.
resource "terraform_data" "kind_image" {
  for_each = local.kinds

  input            = try(data.aws_ami_ids.kind[each.key].ids[0], null)
  triggers_replace = [var.region, each.value.image, local.cpu_of[each.key]]

  lifecycle {
    ignore_changes = [input]
  }
}

resource "terraform_data" "checks" {
  lifecycle {
    precondition {
      condition     = coalesce(var.project_id, data.aws_caller_identity.runner.account_id) == data.aws_caller_identity.runner.account_id
      error_message = "project_id: The keys are those of the account ${data.aws_caller_identity.runner.account_id}. Use the keys of the other, or leave it out."
    }

    precondition {
      condition     = tonumber(split("/", var.cluster_cidr)[1]) >= 16
      error_message = "cluster_cidr: AWS has no network larger than a /16."
    }

    precondition {
      condition     = length(local.faults) == 0
      error_message = try(local.faults[0], "")
    }

    precondition {
      condition     = length(local.faults) > 0 || length(local.common_zones) > 0
      error_message = "node_groups: No zone of ${var.region} has all of ${join(", ", keys(local.zones_of))}. Choose other flavors, or another region."
    }

    precondition {
      condition     = length(local.imageless) == 0
      error_message = "image: ${var.region} has no image ${join(" or ", distinct([for name in local.imageless : "\"${local.kinds[name].image}\" for ${local.cpu_of[name]}"]))}. Choose one of the account's own by its name, or: ${join(", ", keys(local.public_images))}."
    }

    precondition {
      condition     = length(local.overstated) == 0
      error_message = "${contains(local.overstated, "compute") ? "compute_cpus" : "node_groups"}: ${join(" ", [for name in local.overstated : "The flavor ${local.kinds[name].flavor} has only ${local.type_of[name].default_vcpus} vCPUs."])} Use fewer, or a larger flavor."
    }
  }
}

# The volume has fixed the zone, also where it is a kept one.
resource "terraform_data" "zone_checks" {
  lifecycle {
    precondition {
      condition     = startswith(local.zone, var.region) && coalesce(var.zone, local.zone) == local.zone
      error_message = "zone: The volume with /home is in ${local.zone}, and cannot move. Make a new cluster elsewhere, and copy the files."
    }

    precondition {
      condition     = alltrue([for zones in local.zones_of : contains(zones, local.zone)])
      error_message = "zone: ${local.zone} has no ${join(" or ", [for flavor, zones in local.zones_of : flavor if !contains(zones, local.zone)])}. Choose another flavor, or make the cluster in one of: ${join(", ", local.common_zones)}."
    }
  }
}
