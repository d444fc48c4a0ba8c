variable "region" {
  description = "Accepted so that one script serves every provider. A local cluster has no region."
  type        = string
  default     = null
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
  description = "Accepted so that one script serves every provider."
  type        = number
  default     = 212
}

variable "gateway_model" {
  description = "Accepted so that one script serves every provider."
  type        = string
  default     = "s"
}

variable "ssh_port" {
  description = "The loopback port that leads to the head's SSH. By default it follows from deployment_id."
  type        = number
  default     = null

  validation {
    condition     = var.ssh_port == null ? true : var.ssh_port >= 1024 && var.ssh_port <= 65535 && floor(var.ssh_port) == var.ssh_port
    error_message = "Use a whole number from 1024 to 65535."
  }
}

variable "nodes_dir" {
  description = "The folder for the nodes' disks, which go in a subfolder named deployment_id. By default .nodes, beside the script."
  type        = string
  default     = null
}

locals {
  # Every node runs on this one machine.
  most_nodes  = 32
  most_cpus   = 64
  has_catalog = false

  default_flavor = null
}
