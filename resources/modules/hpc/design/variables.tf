# The inputs of the same names, which ../interface describes and checks.

variable "name_prefix" {
  description = "Starts every host name."
  type        = string
}

variable "cluster_cidr" {
  description = "The private network."
  type        = string
}

variable "region" {
  description = "Where the cluster is. Null outside a cloud."
  type        = string
}

variable "image" {
  description = "The image of the head, and of each group that names none."
  type        = string
}

variable "head_flavor" {
  description = "The head's flavor."
  type        = string
}

variable "compute_flavor" {
  description = "The flavor of the group compute, and of each group that names none."
  type        = string
}

variable "compute_node_count" {
  description = "How many nodes the group compute has."
  type        = number
}

variable "compute_cpus" {
  description = "The CPUs of each of them."
  type        = number
}

variable "node_groups" {
  description = "The other groups."
  type = map(object({
    count          = number
    always_on      = number
    disk_gb        = number
    spot           = bool
    flavor         = string
    image          = string
    cpus           = number
    memory_mb      = number
    price_per_hour = number
    features       = list(string)
    packages       = list(string)
    setup_script   = string
  }))
}

variable "node_addresses" {
  description = "The host numbers that their nodes have been given."
  type        = map(number)
}

variable "partitions" {
  description = "The partitions that are named."
  type = map(object({
    groups        = list(string)
    default       = bool
    max_time      = string
    default_time  = string
    priority_tier = number
  }))
}

variable "packages" {
  description = "For every node."
  type        = list(string)
}

variable "setup_script" {
  description = "For every node."
  type        = string
}

variable "mounts" {
  description = "For every node."
  type        = map(string)
}

variable "home_quota_gb" {
  description = "The most that each person may store on the volume."
  type        = number
  default     = null
}

variable "home_size_gb" {
  description = "The size of the volume."
  type        = number
}

variable "compute_always_on" {
  description = "How many nodes of the group compute are always on. Null is all."
  type        = number
}

variable "idle_minutes" {
  description = "How long any other node may be idle."
  type        = number
}

variable "monthly_budget" {
  description = "The most to spend in a month. Null is no limit."
  type        = number
}

variable "prices" {
  description = "What an hour costs."
  type        = object({ currency = string, fixed = number, flavors = map(object({ on = number, off = number })) })
}

variable "has_catalog" {
  description = "Whether the provider has a price for every machine."
  type        = bool
}
