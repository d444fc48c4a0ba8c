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

output "nodes" {
  description = "The group and the private address of each compute node, by host name."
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
    name         = var.name_prefix
    region       = var.region
    cidr         = var.cluster_cidr
    first_node   = cidrhost(var.cluster_cidr, local.first_host)
    node_room    = min(1000, local.last_host - local.first_host + 1)
    mounts       = var.mounts
    home_size_gb = var.home_size_gb
  }
}
