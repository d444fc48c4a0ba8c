# The outputs may not name compute nodes, so hpcdeck reads what the cluster is from the plan.

resource "terraform_data" "manifest" {
  input = {
    version       = 1
    deployment_id = var.deployment_id
    abilities     = ["lasting_partitions"]

    spec = {
      region       = var.cluster.region
      head         = { name = var.head.name, flavor = var.head.flavor, image = var.head.image, packages = var.head.packages }
      home_size_gb = local.has_volume ? var.cluster.home_size_gb : 0
      budget       = var.power.budget
      groups = [
        for name in concat(["compute"], sort(setsubtract(keys(var.groups), ["compute"]))) : {
          name           = name
          flavor         = var.groups[name].flavor
          image          = var.groups[name].image
          price_per_hour = var.groups[name].price_per_hour
          disk_gb        = var.groups[name].disk_gb
          spot           = var.groups[name].spot
          packages       = var.groups[name].packages
          nodes          = var.groups[name].nodes
          elastic        = length(var.groups[name].nodes) - var.groups[name].always_on
        }
      ]
    }
    node_addresses = { for name, node in var.nodes : name => node.host if node.group != "compute" }

    # Relative to the provider's module.
    addresses = merge(var.addresses, { configure = "module.configure" })
  }

  lifecycle {
    precondition {
      condition     = var.cluster.home_quota_gb == null || (var.virtual_machines && local.has_volume)
      error_message = "home_quota_gb: Only a /home on a cloud's volume can have quotas. Leave it out."
    }
  }
}

# A cluster that is older than volumes has its list of nodes here, and keeps that until /home is moved.
resource "terraform_data" "origin" {
  input            = { volume = true }
  triggers_replace = var.move_home ? true : null

  lifecycle {
    ignore_changes = [input]
  }
}

moved {
  from = terraform_data.roster
  to   = terraform_data.origin
}

locals {
  has_volume = can(terraform_data.origin.input.volume)
}
