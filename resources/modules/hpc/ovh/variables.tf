variable "region" {
  description = "The region of the instances and their network, such as SBG5."
  type        = string
  nullable    = false

  validation {
    condition     = can(regex("^[A-Z][A-Z0-9-]+$", var.region))
    error_message = "Name a region in capitals, such as SBG5 or GRA11."
  }
}

variable "head_flavor" {
  description = "The instance flavor of the head node, by name."
  type        = string
  default     = "b3-8"
  nullable    = false

  validation {
    condition     = trimspace(var.head_flavor) != ""
    error_message = "Name a flavor, such as b3-8."
  }
}

variable "compute_flavor" {
  description = "The instance flavor of the compute nodes, by name."
  type        = string
  default     = "b3-8"
  nullable    = false

  validation {
    condition     = trimspace(var.compute_flavor) != ""
    error_message = "Name a flavor, such as b3-8."
  }
}

variable "vlan_id" {
  description = "The VLAN of the private network. No other network of the project may hold it."
  type        = number
  default     = 212
  nullable    = false

  validation {
    condition     = var.vlan_id >= 0 && var.vlan_id <= 4000 && floor(var.vlan_id) == var.vlan_id
    error_message = "Use a whole number from 0 to 4000."
  }
}

variable "gateway_model" {
  description = "The size of the gateway that carries the cluster's traffic to the internet."
  type        = string
  default     = "s"
  nullable    = false

  validation {
    condition     = contains(["s", "m", "l", "xl", "2xl", "3xl"], var.gateway_model)
    error_message = "Choose s, m, l, xl, 2xl or 3xl."
  }
}

locals {
  most_nodes  = 1000
  most_cpus   = 1024
  has_catalog = true

  default_flavor = null
}
