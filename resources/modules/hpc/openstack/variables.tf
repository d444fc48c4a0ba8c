variable "region" {
  description = "The region of the instances and their network, such as RegionOne."
  type        = string
  nullable    = false

  validation {
    condition     = trimspace(var.region) != ""
    error_message = "Name a region, such as RegionOne."
  }
}

variable "head_flavor" {
  description = "The flavor of the head node, by name. Unset, it is the smallest with 2 vCPUs and 8 GB."
  type        = string
  default     = null
}

variable "compute_flavor" {
  description = "The flavor of the compute nodes, by name. Unset, it is the smallest with 2 vCPUs and 8 GB."
  type        = string
  default     = null
}

variable "external_network" {
  description = "The network that has the floating IPs, by name. It may be unset where there is only one."
  type        = string
  default     = null
}

variable "dns_servers" {
  description = "For a site that gives a new subnet no name servers of its own."
  type        = list(string)
  default     = []
  nullable    = false

  validation {
    condition     = alltrue([for server in var.dns_servers : can(cidrnetmask("${server}/32"))])
    error_message = "Give each server by its IPv4 address."
  }
}

variable "ca_certificate" {
  description = "The certificate, as PEM, of a private CA that the head must trust to reach the API. hpcdeck fills it from the account."
  type        = string
  default     = null
}

locals {
  most_nodes   = 1000
  most_cpus    = 1024
  has_catalog  = false
  root_disk_gb = 30
}
