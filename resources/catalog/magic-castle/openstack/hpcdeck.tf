# What hpcdeck adds to Magic Castle.

locals {
  hpcdeck_id = jsondecode(file("${path.root}/hpcdeck.json")).id

  hpcdeck_hiera_files = var.hieradata_dir == "" ? [] : [
    for name in fileset(var.hieradata_dir, "**/*.yaml") : file("${var.hieradata_dir}/${name}")
  ]
  # Slurm's autoscaler then edits the pool in Terraform Cloud.
  hpcdeck_is_autoscaled = nonsensitive(sensitive(
    strcontains(join("\n", [var.hieradata], local.hpcdeck_hiera_files), "tfe_workspace")
  ))
}

resource "tls_private_key" "hpcdeck_admin" {
  algorithm = "ED25519"
}

output "admin_key" {
  description = "A private key of the admin's, for handing over."
  value       = tls_private_key.hpcdeck_admin.private_key_openssh
  sensitive   = true
}

output "has_guests" {
  description = "Whether there are guest accounts."
  value       = var.nb_users > 0
}

output "pool_nodes" {
  description = "Whether each node of the pool is on. Null where Terraform Cloud owns the pool."
  value = local.hpcdeck_is_autoscaled ? null : {
    for name, node in module.design.instances : name => contains(var.pool, name) if contains(node.tags, "pool")
  }
}
