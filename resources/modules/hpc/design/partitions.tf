locals {
  own_partitions = {
    for name in setsubtract(keys(local.groups), flatten(values(var.partitions)[*].groups)) : (name == "compute" ? "main" : name) => {
      groups = [name], default = false, max_time = null, default_time = null, priority_tier = null
    }
  }
  all_partitions = merge(local.own_partitions, var.partitions)

  with_nodes = [for name, partition in local.all_partitions : name if sum([for group in partition.groups : local.groups[group].count]) > 0]

  # The one that says so; else main, unless only others have nodes.
  default_partition = concat(
    [for name, partition in var.partitions : name if partition.default],
    [for name in local.with_nodes : name if name == "main"],
    local.with_nodes,
    [for name in keys(local.all_partitions) : name if name == "main"],
    keys(local.all_partitions),
  )[0]

  times = distinct(compact(flatten([for partition in var.partitions : [partition.max_time, partition.default_time]])))

  # As Slurm takes them.
  minutes = {
    for time in local.times : time => time == "unlimited" ? "UNLIMITED" : tostring(sum([
      for part in regexall("([0-9]+)([dhm])", time) : tonumber(part[0]) * { d = 1440, h = 60, m = 1 }[part[1]]
    ]))
  }

  partitions = {
    for name, partition in local.all_partitions : name => {
      groups          = sort(distinct(partition.groups))
      default         = name == local.default_partition
      max_minutes     = try(local.minutes[partition.max_time], null)
      default_minutes = try(local.minutes[partition.default_time], null)
      priority_tier   = partition.priority_tier
    }
  }
}
