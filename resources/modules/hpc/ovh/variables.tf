variable "region" {
  description = "The region of the instances and their network, such as SBG5."
  type        = string
  nullable    = false

  validation {
    condition     = can(regex("^[A-Z][A-Z0-9-]+$", var.region))
    error_message = "Name a region in capitals, such as SBG5 or GRA11."
  }
}

locals {
  most_nodes = 1000
  most_cpus  = 1024
}
