output "head" {
  description = "The head's host name and private address."
  value       = local.head
}

output "compute_nodes" {
  description = "The private address of each compute node, by host name."
  value       = local.compute_nodes
}

output "user_data" {
  description = "The cloud-config of each role, head and compute. It holds the munge key and a host key."
  value       = local.user_data
  sensitive   = true
}

output "identity" {
  description = "For each role, a value that changes only where its nodes must be replaced."
  value       = local.identity
}

output "admin_public_key" {
  description = "The admin's first public key, for a cloud that insists on one. No renewal changes it."
  value       = trimspace(tls_private_key.admin.public_key_openssh)
}

output "credentials_ref" {
  description = "The Vault path of the consumer's credentials."
  value       = "${vault_kv_secret_v2.consumer.mount}/${vault_kv_secret_v2.consumer.name}"
}
