output "user_data" {
  description = "The cloud-config of the head, and of each group. It holds the munge key and a host key."
  value       = local.user_data
  sensitive   = true
}

output "identity" {
  description = "For the head and each group, a value that changes only where its nodes must be replaced."
  value       = local.identity
}

output "has_volume" {
  description = "Whether /home, the queue and the accounting database are on a volume, and not on the head's disk."
  value       = local.has_volume
}

output "admin_public_key" {
  description = "The admin's first public key, for a cloud that insists on one. No renewal changes it."
  value       = trimspace(tls_private_key.admin.public_key_openssh)
}

output "credentials_ref" {
  description = "The Vault path of the consumer's credentials."
  value       = "${vault_kv_secret_v2.consumer.mount}/${vault_kv_secret_v2.consumer.name}"
}
