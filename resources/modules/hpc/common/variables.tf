variable "deployment_id" {
  description = "Identifies the deployment."
  type        = string
}

variable "cloud_provider" {
  description = "The provider's name, which starts the Vault path."
  type        = string
}

variable "cloud_account" {
  description = "The account's name in the Vault path."
  type        = string
}

variable "requester_unique_id" {
  description = "The requester's id in the Vault path."
  type        = string
}

variable "username" {
  description = "The consumer's account."
  type        = string
}

variable "admin_username" {
  description = "The management account."
  type        = string
}

variable "credentials_version" {
  description = "The rotation marker."
  type        = string
}

variable "key_versions" {
  description = "The version of each key, and which of them are being added."
  type = object({
    admin_key        = optional(number, 1)
    host_keys        = optional(number, 1)
    munge            = optional(number, 1)
    adding           = optional(list(string), [])
    oldest_admin_key = optional(number)
  })
  default = {}
}

variable "users" {
  description = "The people beside the consumer, by name."
  type = map(object({
    uid              = number
    public_key       = optional(string)
    password_version = optional(number, 1)
    suspended        = optional(bool, false)
  }))
  default = {}
}

variable "name_prefix" {
  description = "Starts every host name."
  type        = string
}

variable "compute_node_count" {
  description = "How many compute nodes there are."
  type        = number
}

variable "compute_cpus" {
  description = "The CPUs that Slurm may schedule on each compute node."
  type        = number
}

variable "compute_memory_mb" {
  description = "The memory of each compute node, in MiB. Null where they have as much as the head."
  type        = number
}

variable "job_limits" {
  description = "Whether memory is scheduled and jobs are contained: on, off or auto."
  type        = string
}

variable "accounting" {
  description = "Whether the head runs slurmdbd and MariaDB."
  type        = bool
  default     = false
}

variable "cluster_cidr" {
  description = "The private network."
  type        = string
}

variable "virtual_machines" {
  description = "Whether nodes are whole machines, which install their packages, filter traffic and share /home over NFS."
  type        = bool
}

variable "head_instance_id" {
  description = "The head's instance id. A new one sets the password again."
  type        = string
}

variable "compute_instance_ids" {
  description = "Each compute node's instance id, by host name. A new one is waited for."
  type        = map(string)
}

variable "host" {
  description = "The address at which the head is reached."
  type        = string
}

variable "port" {
  description = "The SSH port at that address."
  type        = number
}
