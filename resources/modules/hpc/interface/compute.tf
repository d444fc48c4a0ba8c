# The inputs that describe node groups, partitions and software. Every provider's module links to this file.

variable "node_groups" {
  description = "More kinds of node, beside the group compute. Their nodes are called NAME_PREFIX-GROUP-N. Only count is required."
  type = map(object({
    count          = number
    flavor         = optional(string)
    image          = optional(string)
    cpus           = optional(number)
    memory_mb      = optional(number)
    price_per_hour = optional(number)
    features       = optional(list(string), [])
    packages       = optional(list(string), [])
    setup_script   = optional(string, "")
    always_on      = optional(number)
    disk_gb        = optional(number)
    spot           = optional(bool, false)
  }))
  default  = {}
  nullable = false

  validation {
    condition     = alltrue([for name in keys(var.node_groups) : can(regex(local.group_name, name)) && !contains(local.taken_names, name)])
    error_message = "A group cannot be called ${join(" or ", [for name in keys(var.node_groups) : jsonencode(name) if !can(regex(local.group_name, name)) || contains(local.taken_names, name)])}. Use up to 20 lower-case letters, digits or inner hyphens, starting with a letter. These are taken: ${join(", ", local.taken_names)}."
  }

  validation {
    condition     = alltrue([for group in var.node_groups : try(group.count >= 0 && floor(group.count) == group.count, false)])
    error_message = "Give each group a count, as a whole number from 0."
  }

  validation {
    condition     = length(var.node_groups) == 0 || try(var.compute_node_count + sum(values(var.node_groups)[*].count) <= local.most_nodes, true)
    error_message = "All groups together can have ${local.most_nodes} nodes."
  }

  validation {
    condition = alltrue([
      for group in var.node_groups : group.cpus == null ? true : group.cpus >= 1 && group.cpus <= local.most_cpus && floor(group.cpus) == group.cpus
    ])
    error_message = "A group's cpus is a whole number from 1 to ${local.most_cpus}."
  }

  validation {
    condition     = alltrue([for group in var.node_groups : group.memory_mb == null ? true : group.memory_mb >= 256 && floor(group.memory_mb) == group.memory_mb])
    error_message = "A group's memory_mb is a whole number from 256."
  }

  validation {
    condition     = alltrue([for group in var.node_groups : group.disk_gb == null ? true : group.disk_gb >= 10 && floor(group.disk_gb) == group.disk_gb])
    error_message = "A group's disk_gb is a whole number from 10."
  }

  validation {
    condition     = alltrue([for group in var.node_groups : coalesce(group.price_per_hour, 0) >= 0])
    error_message = "A group's price_per_hour cannot be negative."
  }

  validation {
    condition = alltrue([
      for feature in flatten(values(var.node_groups)[*].features) : can(regex("^[A-Za-z][A-Za-z0-9_.-]{0,39}$", feature)) && !startswith(feature, "group_")
    ])
    error_message = "A feature is up to 40 letters, digits, dots, hyphens or underscores, starting with a letter. Those that start with group_ are taken."
  }

  validation {
    condition     = alltrue([for package in flatten(values(var.node_groups)[*].packages) : can(regex(local.package_name, package))])
    error_message = "Name each package as apt does, such as gfortran."
  }

  validation {
    condition     = alltrue([for group in var.node_groups : length(group.setup_script) <= 65536])
    error_message = "A setup_script can have 65,536 characters. Let it fetch the rest."
  }

  validation {
    condition     = alltrue([for group in var.node_groups : group.always_on == null ? true : group.always_on >= 0 && floor(group.always_on) == group.always_on])
    error_message = "A group's always_on is a whole number from 0."
  }

  validation {
    condition     = alltrue([for group in var.node_groups : try(group.always_on <= group.count, true)])
    error_message = "The always_on of ${join(" and ", [for name, group in var.node_groups : name if try(group.always_on > group.count, false)])} is above its count. Lower it, or raise the count."
  }
}

variable "node_addresses" {
  description = "The host number in cluster_cidr of each node of node_groups, by its name. One that is not listed takes the highest that is free. hpcdeck adds it here, so that it stays."
  type        = map(number)
  default     = {}
  nullable    = false
}

variable "partitions" {
  description = "Slurm's partitions, each with its groups. A group that none names gets one of its own name, and that of compute is main."
  type = map(object({
    groups        = list(string)
    default       = optional(bool, false)
    max_time      = optional(string)
    default_time  = optional(string)
    priority_tier = optional(number)
  }))
  default  = {}
  nullable = false

  validation {
    condition     = alltrue([for name in keys(var.partitions) : can(regex(local.partition_name, name)) && lower(name) != "default"])
    error_message = "A partition cannot be called ${join(" or ", [for name in keys(var.partitions) : jsonencode(name) if !can(regex(local.partition_name, name)) || lower(name) == "default"])}. Use up to 40 letters, digits, hyphens or underscores, starting with a letter, and not default."
  }

  validation {
    condition     = alltrue([for partition in var.partitions : try(length(partition.groups) > 0, false)])
    error_message = "Give each partition at least one group. There are: ${join(", ", local.group_names)}."
  }

  validation {
    condition     = length(setsubtract(compact(flatten(values(var.partitions)[*].groups)), local.group_names)) == 0
    error_message = "There is no group ${join(" or ", setsubtract(compact(flatten(values(var.partitions)[*].groups)), local.group_names))}. There are: ${join(", ", local.group_names)}."
  }

  validation {
    condition = alltrue([
      for name in setsubtract(local.group_names, compact(flatten(values(var.partitions)[*].groups))) :
      !contains(keys(var.partitions), name == "compute" ? "main" : name)
    ])
    error_message = "A group is in no partition, and the name of its own is taken: main for compute, and else the group's. Add the group to a partition."
  }

  validation {
    condition     = length([for name, partition in var.partitions : name if partition.default]) <= 1
    error_message = "Only one partition can be the default, and ${join(" and ", [for name, partition in var.partitions : name if partition.default])} are."
  }

  validation {
    condition = alltrue([
      for time in flatten([for partition in var.partitions : [partition.max_time, partition.default_time]]) :
      time == null || time == "unlimited" || (can(regex("^([0-9]{1,3}d)?([0-9]{1,4}h)?([0-9]{1,5}m)?$", time)) && can(regex("[1-9]", time)))
    ])
    error_message = "Write a time as 2d, 12h, 1h30m or unlimited."
  }

  validation {
    condition = alltrue([
      for partition in var.partitions : partition.priority_tier == null ? true :
      partition.priority_tier >= 0 && partition.priority_tier <= 65533 && floor(partition.priority_tier) == partition.priority_tier
    ])
    error_message = "A priority_tier is a whole number from 0 to 65533."
  }
}

variable "packages" {
  description = "Packages that apt installs on every node, the head too. One that leaves the list stays installed."
  type        = list(string)
  default     = []
  nullable    = false

  validation {
    condition     = alltrue([for package in var.packages : can(regex(local.package_name, package))])
    error_message = "Name each package as apt does, such as gfortran."
  }
}

variable "setup_script" {
  description = "Runs as root on every node, after the packages and mounts, and again when any of them changes. It must be repeatable, and hold no secret."
  type        = string
  default     = ""
  nullable    = false

  validation {
    condition     = length(var.setup_script) <= 65536
    error_message = "It can have 65,536 characters. Let it fetch the rest."
  }
}

variable "mounts" {
  description = "NFS exports that every node mounts, as SERVER:/PATH by their mount point."
  type        = map(string)
  default     = {}
  nullable    = false

  validation {
    condition = alltrue([
      for point in keys(var.mounts) : can(regex("^(/[A-Za-z0-9_][A-Za-z0-9_.-]*)+$", point))
      && !can(regex("^/(bin|boot|dev|etc|home|lib|lib64|proc|root|run|sbin|sys|tmp|usr|var)(/|$)", point))
    ])
    error_message = "A mount point is a path such as /data, with no space, and outside /home and the system's folders."
  }

  validation {
    condition     = alltrue([for export in var.mounts : can(regex("^[A-Za-z0-9][A-Za-z0-9.-]*:/[A-Za-z0-9_./@+=-]*$", export))])
    error_message = "Write an export as SERVER:/PATH, such as nfs.example.org:/export/data."
  }
}

locals {
  package_name   = "^[a-z0-9][a-z0-9.+-]*[a-z0-9+]$"
  group_name     = "^[a-z]([a-z0-9-]{0,18}[a-z0-9])?$"
  partition_name = "^[A-Za-z][A-Za-z0-9_-]{0,39}$"
  taken_names    = ["compute", "head", "main", "all", "default"]

  group_names = concat(["compute"], keys(var.node_groups))
  node_total  = sum(concat([var.compute_node_count], [for group in var.node_groups : coalesce(group.count, 0)]))
}
