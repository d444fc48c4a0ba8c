output "head" {
  description = "The head's host name, private address, machine and software."
  value = {
    name     = "${var.name_prefix}-head"
    address  = cidrhost(var.cluster_cidr, 50)
    flavor   = var.head_flavor
    image    = var.image
    packages = local.groups.compute.packages
    scripts  = local.groups.compute.scripts
  }
}

output "groups" {
  description = "Each group's machine, features, software and nodes. Where cpus or memory_mb is null, it is the flavor's."
  value       = { for name, group in local.groups : name => merge(group, { nodes = local.members[name] }) }
}

output "kinds" {
  description = "The machine of the head, and of each group."
  value = merge(
    { head = { flavor = var.head_flavor, image = var.image, disk_gb = null, spot = false } },
    { for name, group in local.groups : name => { for key in ["flavor", "image", "disk_gb", "spot"] : key => group[key] } },
  )
}

output "nodes" {
  description = "The group and the private address of each compute node, and whether it may be off, by host name."
  value       = local.nodes

  precondition {
    condition     = length(local.misplaced) == 0
    error_message = "node_addresses: ${join(", ", local.misplaced)} cannot keep its host. Each needs one of its own from ${local.first_free} to ${local.last_host}, above the group compute. Use fewer nodes, or take it out of node_addresses, which replaces it."
  }
}

output "partitions" {
  description = "Each partition's groups and limits, by name."
  value       = local.partitions
}

output "cluster" {
  description = "What holds for all of it."
  value = {
    name          = var.name_prefix
    region        = var.region
    cidr          = var.cluster_cidr
    first_node    = cidrhost(var.cluster_cidr, local.first_host)
    node_room     = min(1000, local.last_host - local.first_host + 1)
    mounts        = var.mounts
    home_size_gb  = var.home_size_gb
    home_quota_gb = var.home_quota_gb
  }
}

output "power" {
  description = "When nodes are switched off, and what an hour of each costs."
  value = {
    is_elastic   = anytrue(values(local.nodes)[*].is_elastic)
    idle_minutes = var.idle_minutes
    budget       = var.monthly_budget
    currency     = var.prices.currency
    fixed_price  = var.prices.fixed
    head_price   = local.head_price
    group_prices = local.group_prices
  }

  precondition {
    condition     = var.monthly_budget == null || local.has_prices
    error_message = "monthly_budget: No price is known for ${var.has_catalog ? "every machine. Let hpcdeck read the cloud's catalog, or give them in the input prices" : "any node. Give a group a price_per_hour"}, or leave the budget out."
  }

  precondition {
    condition     = coalesce(var.monthly_budget, local.monthly_floor) >= local.monthly_floor
    error_message = "monthly_budget: It is below the ${trimspace(format("%.2f %s", local.monthly_floor, var.prices.currency))} that a month costs with no job at all. Raise it, or keep fewer nodes always on."
  }
}
