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

variable "head" {
  description = "The design's head."
  type        = object({ name = string, address = string, flavor = string, image = string, packages = list(string), scripts = list(string) })
}

variable "groups" {
  description = "The design's groups."
  type = map(object({
    flavor         = string
    image          = string
    price_per_hour = number
    disk_gb        = number
    spot           = bool
    features       = list(string)
    packages       = list(string)
    scripts        = list(string)
    nodes          = list(string)
    always_on      = number
    cpus           = number
    memory_mb      = number
  }))
}

variable "nodes" {
  description = "The design's compute nodes."
  type        = map(object({ group = string, host = number, address = string, is_elastic = bool }))
}

variable "partitions" {
  description = "The design's partitions."
  type        = map(object({ groups = list(string), default = bool, max_minutes = string, default_minutes = string, priority_tier = number }))
}

variable "cluster" {
  description = "The design's cluster."
  type = object({
    name          = string
    region        = string
    cidr          = string
    first_node    = string
    node_room     = number
    mounts        = map(string)
    home_size_gb  = number
    home_quota_gb = optional(number)
  })
}

variable "power" {
  description = "The design's power."
  type = object({
    is_elastic   = bool
    idle_minutes = number
    budget       = number
    currency     = string
    fixed_price  = number
    head_price   = number
    group_prices = map(object({ on = number, off = number }))
  })
}

variable "switch_program" {
  description = "The provider's switch.py, with which the head switches its machines on and off."
  type        = string
}

variable "switch_credential" {
  description = "What that program logs in with. It is empty where no node is elastic."
  type        = string
  sensitive   = true
}

variable "provider_script" {
  description = "What the provider adds to the set-up of each whole machine. It runs first, and must be repeatable."
  type        = string
  default     = ""
}

variable "flavor_sizes" {
  description = "What each group's flavor has. The memory is in MiB, and null where it is as much as the head's."
  type        = map(object({ cpus = number, memory_mb = number }))
}

variable "move_home" {
  description = "Whether a cluster that has no volume gets one."
  type        = bool
}

variable "volume_id" {
  description = "The volume's id, by which a whole machine finds its device. Null where there is none."
  type        = string
}

variable "addresses" {
  description = "The provider's resources that are the head, the compute nodes, the volume and the head's credential, for the manifest."
  type        = object({ head = string, nodes = string, volume = string, switch = optional(list(string), []) })
}

variable "package_folders" {
  description = "For nodes that have no way out: where the files of their packages are, for head and each group."
  type        = map(string)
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
