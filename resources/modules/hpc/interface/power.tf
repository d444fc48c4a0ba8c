# The inputs of elastic nodes and of the budget. Every provider's module links to this file.

variable "compute_always_on" {
  description = "How many compute nodes are always on. The others run only while jobs need them. Unset, all are on."
  type        = number
  default     = null

  validation {
    condition     = var.compute_always_on == null ? true : var.compute_always_on >= 0 && floor(var.compute_always_on) == var.compute_always_on
    error_message = "Use a whole number from 0."
  }

  validation {
    condition     = var.compute_always_on == null ? true : var.compute_always_on <= var.compute_node_count
    error_message = "It is above compute_node_count, which is ${var.compute_node_count}. Lower it, or add nodes."
  }
}

variable "idle_minutes" {
  description = "How long a node that is not always on may be idle before it is switched off. It may be a fraction."
  type        = number
  default     = 10
  nullable    = false

  validation {
    condition     = var.idle_minutes >= 0 && var.idle_minutes <= 43200
    error_message = "Use a number of minutes from 0 to 43,200, which is 30 days."
  }
}

variable "monthly_budget" {
  description = "In the cloud's currency. Once a month has cost this much, only the nodes that are always on get new jobs."
  type        = number
  default     = null

  validation {
    condition     = var.monthly_budget == null ? true : var.monthly_budget > 0
    error_message = "Use an amount above 0, or leave it out for no budget."
  }
}

variable "prices" {
  description = "What an hour costs: a machine of each flavor while it is on and off, and all that is no machine. hpcdeck fills it from the cloud's catalog."
  type = object({
    currency = optional(string, "")
    fixed    = optional(number, 0)
    flavors  = optional(map(object({ on = number, off = optional(number, 0) })), {})
  })
  default  = {}
  nullable = false
}
