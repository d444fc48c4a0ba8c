variable "region" {
  description = "The region of the instances and their network, such as eu-west-1."
  type        = string
  nullable    = false

  validation {
    condition     = can(regex("^[a-z]+(-[a-z]+)+-[0-9]+$", var.region))
    error_message = "Name a region, such as eu-west-1 or us-east-2."
  }
}

variable "head_flavor" {
  description = "The instance type of the head node."
  type        = string
  default     = "m6i.large"
  nullable    = false
}

variable "compute_flavor" {
  description = "The instance type of the compute nodes."
  type        = string
  default     = "m6i.large"
  nullable    = false
}

variable "zone" {
  description = "The availability zone. Unset, it is the first that has all the flavors. It cannot change, as the volume is in it."
  type        = string
  default     = null
}

variable "vpc_id" {
  description = "A VPC with an internet gateway, in which cluster_cidr becomes a new subnet. Unset, the cluster gets a VPC of its own."
  type        = string
  default     = null
}

locals {
  most_nodes     = 1000
  most_cpus      = 1024
  has_catalog    = true
  default_flavor = null
  root_disk_gb   = 30
}
