# Any number of Cluster Toolkit's node sets and partitions, beside the first of each.

locals {
  all_sets = merge({ (var.nodeset.nodeset_name) = var.nodeset }, { for name, set in module.node_set : name => set.nodeset })
  named    = flatten(values(var.partitions)[*].node_sets)
  unknown  = setsubtract(local.named, keys(local.all_sets))
  partitions = merge(
    { for name in keys(var.node_sets) : name => { node_sets = [name], partition_conf = {} } if !contains(local.named, name) },
    var.partitions,
  )
}

module "node_set" {
  source   = "../../community/modules/compute/schedmd-slurm-gcp-v6-nodeset"
  for_each = var.node_sets

  name                 = each.key
  project_id           = var.project_id
  region               = var.region
  zone                 = var.zone
  labels               = var.labels
  subnetwork_self_link = var.subnetwork_self_link

  machine_type           = each.value.machine_type
  node_count_dynamic_max = each.value.node_count_dynamic_max
  node_count_static      = each.value.node_count_static
  enable_spot_vm         = each.value.enable_spot_vm
  enable_placement       = each.value.enable_placement
  disk_type              = each.value.disk_type
  disk_size_gb           = each.value.disk_size_gb
  guest_accelerator      = each.value.guest_accelerator
  node_conf              = each.value.node_conf
  reservation_name       = each.value.reservation_name
}

module "partition" {
  source   = "../../community/modules/compute/schedmd-slurm-gcp-v6-partition"
  for_each = length(local.unknown) == 0 ? local.partitions : {}

  partition_name = each.key
  partition_conf = each.value.partition_conf
  nodeset        = [for name in each.value.node_sets : local.all_sets[name]]
  # A node that is made for one job cannot be one that is always on.
  exclusive = alltrue([for name in each.value.node_sets : local.all_sets[name].node_count_static == 0])
}

output "nodeset" {
  description = "The node sets of these partitions."
  value       = flatten([for partition in module.partition : partition.nodeset])

  precondition {
    condition     = !contains(keys(var.node_sets), var.nodeset.nodeset_name)
    error_message = "The first node set is called ${var.nodeset.nodeset_name} already. Choose another name."
  }
}

output "partitions" {
  description = "These partitions."
  value       = flatten([for partition in module.partition : partition.partitions])

  precondition {
    condition     = length(local.unknown) == 0
    error_message = "A partition names a node set that does not exist: ${join(", ", local.unknown)}. There are: ${join(", ", keys(local.all_sets))}."
  }
}
