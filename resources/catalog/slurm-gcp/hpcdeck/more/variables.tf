variable "node_sets" {
  description = "Further sets of like nodes, by name. One that no partition names gets a partition of its own name."
  type = map(object({
    machine_type           = string
    node_count_dynamic_max = optional(number, 10)
    node_count_static      = optional(number, 0)
    enable_spot_vm         = optional(bool, false)
    enable_placement       = optional(bool, false)
    disk_type              = optional(string, "pd-balanced")
    disk_size_gb           = optional(number, 50)
    guest_accelerator      = optional(list(object({ type = string, count = number })), [])
    node_conf              = optional(map(string), {})
    reservation_name       = optional(string, "")
  }))
  default  = {}
  nullable = false

  validation {
    condition     = alltrue([for name in keys(var.node_sets) : can(regex("^[a-z][a-z0-9]{0,13}$", name))])
    error_message = "A node set's name has up to 14 lower-case letters and digits, and starts with a letter."
  }
}

variable "partitions" {
  description = "Further partitions, by name, each with the names of its node sets. The first set is called nodeset, unless you have renamed it."
  type = map(object({
    node_sets      = list(string)
    partition_conf = optional(map(string), {})
  }))
  default  = {}
  nullable = false

  validation {
    condition     = alltrue([for name, partition in var.partitions : can(regex("^[a-z][a-z0-9-]*$", name)) && length(partition.node_sets) > 0])
    error_message = "A partition needs a node set, and a name of lower-case letters, digits and hyphens."
  }
}

variable "nodeset" {
  description = "The first node set."
  type        = any
}

variable "subnetwork_self_link" {
  description = "The nodes' subnetwork."
  type        = string
}

variable "project_id" {
  description = "The project of the nodes."
  type        = string
}

variable "region" {
  description = "The region of the nodes."
  type        = string
}

variable "zone" {
  description = "The zone of the nodes."
  type        = string
}

variable "labels" {
  description = "The labels of the nodes."
  type        = map(string)
}
