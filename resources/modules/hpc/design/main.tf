# Inputs in; nodes, groups and partitions out, as data. This module has no resource, and knows no cloud.

locals {
  groups = merge(
    {
      compute = {
        count          = var.compute_node_count
        always_on      = coalesce(var.compute_always_on, var.compute_node_count)
        flavor         = var.compute_flavor
        image          = var.image
        cpus           = var.compute_cpus
        memory_mb      = null
        price_per_hour = null
        disk_gb        = null
        spot           = false
        features       = ["group_compute"]
        packages       = sort(distinct(var.packages))
        scripts        = compact([var.setup_script])
      }
    },
    {
      for name, group in var.node_groups : name => {
        count          = group.count
        always_on      = coalesce(group.always_on, group.count)
        flavor         = coalesce(group.flavor, var.compute_flavor)
        image          = coalesce(group.image, var.image)
        cpus           = group.cpus
        memory_mb      = group.memory_mb
        price_per_hour = group.price_per_hour
        disk_gb        = group.disk_gb
        spot           = group.spot
        features       = distinct(concat(["group_${name}"], group.features))
        packages       = sort(distinct(concat(var.packages, group.packages)))
        scripts        = compact([var.setup_script, group.setup_script])
      }
    },
  )

  members = {
    for name, group in local.groups : name => [for index in range(group.count) : "${var.name_prefix}-${name}-${index + 1}"]
  }

  # The group compute has the hosts from 60 up, and the other groups share those from the top down.
  first_host = 60
  first_free = local.first_host + var.compute_node_count
  last_host  = pow(2, 32 - tonumber(split("/", var.cluster_cidr)[1])) - 2
  top_hosts  = [for offset in range(min(1024, max(0, local.last_host - local.first_free + 1))) : local.last_host - offset]

  other_nodes = flatten([for name in keys(var.node_groups) : local.members[name]])
  given_hosts = { for node in local.other_nodes : node => var.node_addresses[node] if contains(keys(var.node_addresses), node) }
  unplaced    = [for node in local.other_nodes : node if !contains(keys(local.given_hosts), node)]

  # The host of a node that was removed is given to another only when no other is left.
  free_hosts = distinct(concat(
    [for host in local.top_hosts : host if !contains(values(var.node_addresses), host)],
    [for host in local.top_hosts : host if !contains(values(local.given_hosts), host)],
  ))

  hosts = merge(
    { for index, node in local.members.compute : node => local.first_host + index },
    { for index, node in local.unplaced : node => local.free_hosts[index] },
    local.given_hosts,
  )

  misplaced = [
    for node, host in local.given_hosts : node
    if host < local.first_free || host > local.last_host || floor(host) != host || length([for other in local.given_hosts : other if other == host]) > 1
  ]

  nodes = merge([
    for group, names in local.members : {
      for index, name in names : name => {
        group      = group
        host       = local.hosts[name]
        address    = try(cidrhost(var.cluster_cidr, local.hosts[name]), "")
        is_elastic = index >= local.groups[group].always_on
      }
    }
  ]...)
}
