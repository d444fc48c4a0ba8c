# The inputs that every provider's module takes. Each links to this file.

variable "deployment_id" {
  description = "Identifies the deployment. Every resource is named after it."
  type        = string
  nullable    = false

  validation {
    condition     = can(regex("^[A-Za-z0-9][A-Za-z0-9_-]{0,63}$", var.deployment_id))
    error_message = "Use 1 to 64 letters, digits, hyphens or underscores, starting with a letter or digit."
  }
}

variable "cloud_account" {
  description = "The cloud account's name. It follows the provider in the Vault path of the credentials."
  type        = string
  nullable    = false

  validation {
    condition     = can(regex("^[A-Za-z0-9][A-Za-z0-9_.@-]{0,127}$", var.cloud_account))
    error_message = "Use letters, digits and . _ @ -, starting with a letter or digit: this is one segment of a Vault path."
  }
}

variable "requester_unique_id" {
  description = "Who the cluster is for. It follows the account in the Vault path of the credentials."
  type        = string
  nullable    = false

  validation {
    condition     = can(regex("^[A-Za-z0-9][A-Za-z0-9_.@-]{0,127}$", var.requester_unique_id))
    error_message = "Use letters, digits and . _ @ -, starting with a letter or digit: this is one segment of a Vault path."
  }
}

variable "username" {
  description = "The first user's login name. They log in on the head node with a password, and run jobs on every node."
  type        = string
  default     = "simpl_user"
  nullable    = false

  validation {
    condition     = can(regex("^[a-z_][a-z0-9_.-]{0,31}$", var.username))
    error_message = "Use up to 32 lower-case letters, digits, dots, hyphens or underscores, starting with a letter."
  }

  validation {
    condition     = !contains(local.system_accounts, var.username) && var.username != var.admin_username
    error_message = "This name belongs to the system or to the admin. Choose another."
  }
}

variable "admin_username" {
  description = "The management account. It has sudo, and logs in by key on every node."
  type        = string
  default     = "simpladmin"
  nullable    = false

  validation {
    condition     = can(regex("^[a-z_][a-z0-9_.-]{0,31}$", var.admin_username))
    error_message = "Use up to 32 lower-case letters, digits, dots, hyphens or underscores, starting with a letter."
  }

  validation {
    condition     = !contains(local.system_accounts, var.admin_username)
    error_message = "This name belongs to the system. Choose another."
  }
}

variable "credentials_version" {
  description = "The rotation marker. A new value renews the consumer's password and touches no instance."
  type        = string
  default     = "1"
  nullable    = false

  validation {
    condition     = length(var.credentials_version) > 0 && length(var.credentials_version) <= 128
    error_message = "Use 1 to 128 characters."
  }
}

variable "key_versions" {
  description = "Renews keys on running nodes. Raise an SSH key's version and name it in adding, apply, then take it out of adding and apply again. Raising munge takes one apply, and pauses the jobs."
  type = object({
    admin_key        = optional(number, 1)
    host_keys        = optional(number, 1)
    munge            = optional(number, 1)
    adding           = optional(list(string), [])
    oldest_admin_key = optional(number)
  })
  default  = {}
  nullable = false

  validation {
    condition = alltrue([
      for version in [var.key_versions.admin_key, var.key_versions.host_keys, var.key_versions.munge, coalesce(var.key_versions.oldest_admin_key, 1)] :
      version >= 1 && floor(version) == version
    ])
    error_message = "A version is a whole number from 1."
  }

  validation {
    condition = alltrue([
      for name in var.key_versions.adding : contains(["admin_key", "host_keys"], name) && try(var.key_versions[name] > 1, false)
    ])
    error_message = "adding takes admin_key and host_keys, each with a version above 1."
  }
}

variable "users" {
  description = "More people, by name. Each has one uid on every node and a home, and logs in on the head: with public_key, or else with a password that is put in Vault."
  type = map(object({
    uid              = number
    public_key       = optional(string)
    password_version = optional(number, 1)
    suspended        = optional(bool, false)
  }))
  default  = {}
  nullable = false

  validation {
    condition     = alltrue([for name in keys(var.users) : can(regex("^[a-z_][a-z0-9_.-]{0,31}$", name))])
    error_message = "A name is up to 32 lower-case letters, digits, dots, hyphens or underscores, starting with a letter."
  }

  validation {
    condition     = length(setintersection(keys(var.users), concat(local.system_accounts, [var.username, var.admin_username]))) == 0
    error_message = "That name belongs to the system, the admin or the consumer. Choose another."
  }

  validation {
    condition = length(distinct([
      for user in var.users : user.uid if user.uid >= 2002 && user.uid < 60000 && floor(user.uid) == user.uid
    ])) == length(var.users)
    error_message = "Give each user a uid of their own, from 2002 to 59999."
  }

  validation {
    condition = alltrue([
      for user in var.users : user.public_key == null || can(regex("^(ssh|ecdsa|sk)-[a-z0-9@.-]+ [A-Za-z0-9+/]+=*( [^\\r\\n]*)?$", user.public_key))
    ])
    error_message = "A public key is the one line of a .pub file."
  }
}

variable "name_prefix" {
  description = "Starts the name of every node and resource."
  type        = string
  default     = "simpl"
  nullable    = false

  validation {
    condition     = can(regex("^[a-z]([a-z0-9-]{0,30}[a-z0-9])?$", var.name_prefix))
    error_message = "Use up to 32 lower-case letters, digits or inner hyphens, starting with a letter: this starts host names."
  }
}

variable "project_id" {
  description = "The cloud project, where it is not the account's own."
  type        = string
  default     = null
}

variable "compute_node_count" {
  description = "How many nodes the group compute has."
  type        = number
  default     = 2
  nullable    = false

  validation {
    condition     = var.compute_node_count >= 0 && var.compute_node_count <= local.most_nodes && floor(var.compute_node_count) == var.compute_node_count
    error_message = "Use a whole number from 0 to ${local.most_nodes}."
  }
}

variable "compute_cpus" {
  description = "The CPUs that Slurm may schedule on each compute node."
  type        = number
  default     = 2
  nullable    = false

  validation {
    condition     = var.compute_cpus >= 1 && var.compute_cpus <= local.most_cpus && floor(var.compute_cpus) == var.compute_cpus
    error_message = "Use a whole number from 1 to ${local.most_cpus}."
  }
}

variable "job_limits" {
  description = "Schedules memory and, on whole machines, keeps each job within its CPUs, memory and GPUs. With auto, a new cluster has limits and a running one stays as it is. Switching drains the nodes and waits for running jobs."
  type        = string
  default     = "auto"
  nullable    = false

  validation {
    condition     = contains(["auto", "on", "off"], var.job_limits)
    error_message = "Choose auto, on or off."
  }
}

variable "accounting" {
  description = "Keeps ended jobs and their use of CPUs and memory, in slurmdbd and MariaDB on the head. Switching drains the nodes and waits for running jobs."
  type        = bool
  default     = false
  nullable    = false
}

variable "image" {
  description = "The image of every node, by name. It must run cloud-init."
  type        = string
  default     = "Ubuntu 24.04"
  nullable    = false

  validation {
    condition     = trimspace(var.image) != ""
    error_message = "Name an image, such as Ubuntu 24.04."
  }
}

variable "cluster_cidr" {
  description = "The private network. The head takes host 50, and compute nodes host 60 onward."
  type        = string
  default     = "192.168.100.0/24"
  nullable    = false

  validation {
    condition = try(
      can(regex("^[1-9][0-9]*(\\.[0-9]+){3}/([89]|1[0-9]|2[0-6])$", var.cluster_cidr))
      && cidrsubnet(var.cluster_cidr, 0, 0) == var.cluster_cidr
      && !can(regex("^(127|169\\.254|22[4-9]|2[3-5][0-9])\\.", var.cluster_cidr)),
      false
    )
    error_message = "Give an IPv4 network by its first address, from /8 to /26, such as 192.168.100.0/24."
  }

  validation {
    # The host after the last node must exist, or that node would sit on the broadcast address.
    condition     = !can(cidrhost(var.cluster_cidr, 0)) || can(cidrhost(var.cluster_cidr, 60 + local.node_total))
    error_message = "This network has no room for the compute nodes, which start at host 60. Use a larger network or fewer nodes."
  }
}

variable "home_quota_gb" {
  description = "The most that each person may store in /home. By default there is no limit. It needs a cloud's volume, so a local cluster cannot have one."
  type        = number
  default     = null

  validation {
    condition     = var.home_quota_gb == null ? true : var.home_quota_gb >= 1 && var.home_quota_gb <= 12000 && floor(var.home_quota_gb) == var.home_quota_gb
    error_message = "Use a whole number from 1 to 12000."
  }
}

variable "home_size_gb" {
  description = "The size of the volume that holds /home, the queue and the accounting database, and outlives the machines. It can grow, and never shrink."
  type        = number
  default     = 100
  nullable    = false

  validation {
    condition     = var.home_size_gb >= 10 && var.home_size_gb <= 12000 && floor(var.home_size_gb) == var.home_size_gb
    error_message = "Use a whole number from 10 to 12000."
  }
}

variable "move_home" {
  description = "For a cluster that an earlier release made: drains the nodes, and moves /home from the head's disk to a volume."
  type        = bool
  default     = false
  nullable    = false
}

locals {
  system_accounts = [
    "_apt", "adm", "admin", "audio", "backup", "bin", "cdrom", "daemon", "dialout", "dip", "disk", "games", "input", "irc",
    "kmem", "kvm", "list", "lp", "lxd", "mail", "man", "messagebus", "munge", "netdev", "news", "nobody", "nogroup", "operator",
    "plugdev", "proxy", "render", "root", "shadow", "slurm", "src", "sshd", "staff", "statd", "sudo", "sync", "sys", "syslog",
    "tty", "users", "utmp", "uucp", "video", "www-data",
  ]
}
