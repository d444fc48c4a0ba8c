# The outputs of every provider's module: the way in, and nothing about compute nodes or secrets.

output "head_node_ip" {
  description = "The address of the head node, the only way into the cluster."
  value       = local.host
}

output "head_node_hostname" {
  description = "The host name of the head node."
  value       = module.design.head.name
}

output "ssh_port" {
  description = "The SSH port at that address."
  value       = local.port
}

output "vmIps" {
  description = "The head node's address, as a list."
  value       = [local.host]
}

output "credentials_ref" {
  description = "The Vault path of the consumer's credentials."
  value       = module.configure.credentials_ref
}
