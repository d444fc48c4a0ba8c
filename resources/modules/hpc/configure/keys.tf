# The admin's key, the host keys and the munge key, in each version that is still needed.
# Version 1 is kept for good, as the nodes' identity is made from it.

locals {
  versions = var.key_versions

  # While a version is being added, the one before it stays in use.
  in_use = {
    for name in ["admin_key", "host_keys", "munge"] :
    name => local.versions[name] - (contains(local.versions.adding, name) ? 1 : 0)
  }

  oldest_admin_key = min(local.in_use.admin_key, coalesce(local.versions.oldest_admin_key, local.in_use.admin_key))

  admin_keys = merge({ 1 = tls_private_key.admin }, tls_private_key.renewed_admin)
  admin_key  = local.admin_keys[local.in_use.admin_key]

  accepted_admin_keys = [
    for version in range(local.in_use.admin_key, local.versions.admin_key + 1) :
    trimspace(local.admin_keys[version].public_key_openssh)
  ]

  # A node that was down at a renewal may accept only one of these.
  retired_admin_keys = {
    for version in range(local.oldest_admin_key, local.in_use.admin_key) : version => local.admin_keys[version]
  }

  all_host_keys = merge({ for role, key in tls_private_key.host : "${role} 1" => key }, tls_private_key.renewed_host)

  host_keys = {
    for role in ["head", "compute"] : role => {
      previous = local.all_host_keys["${role} ${max(1, local.in_use.host_keys - 1)}"]
      in_use   = local.all_host_keys["${role} ${local.in_use.host_keys}"]
      newest   = local.all_host_keys["${role} ${local.versions.host_keys}"]
    }
  }

  head_key = trimspace(local.host_keys.head.in_use.public_key_openssh)
  node_key = trimspace(local.host_keys.compute.in_use.public_key_openssh)

  munge_key = merge({ 1 = random_bytes.munge }, random_bytes.renewed_munge)[local.versions.munge].base64
}

resource "tls_private_key" "admin" {
  algorithm = "ED25519"
}

resource "tls_private_key" "host" {
  for_each  = toset(["head", "compute"])
  algorithm = "ED25519"
}

resource "random_bytes" "munge" {
  length = 128
}

# The version before the newest stays in the state, so that it can be shown to be refused.
resource "tls_private_key" "renewed_admin" {
  for_each = toset([
    for version in range(min(local.oldest_admin_key, local.versions.admin_key - 1), local.versions.admin_key + 1) :
    tostring(version) if version > 1
  ])

  algorithm = "ED25519"
}

resource "tls_private_key" "renewed_host" {
  for_each = toset([
    for pair in setproduct(["head", "compute"], range(local.in_use.host_keys - 1, local.versions.host_keys + 1)) :
    "${pair[0]} ${pair[1]}" if pair[1] > 1
  ])

  algorithm = "ED25519"
}

resource "random_bytes" "renewed_munge" {
  for_each = toset(local.versions.munge > 1 ? [tostring(local.versions.munge)] : [])
  length   = 128
}

resource "terraform_data" "renewal_time" {
  for_each = { for name, version in local.in_use : name => version if version > 1 }

  input            = plantimestamp()
  triggers_replace = each.value

  lifecycle {
    ignore_changes = [input]
  }
}

# It sends no secret, and needs nothing of the head but sshd. So Vault's entries can wait for it.
resource "terraform_data" "head_credentials" {
  triggers_replace = [var.head_instance_id, local.accepted_admin_keys, local.head_key]

  provisioner "remote-exec" {
    connection {
      type        = "ssh"
      host        = var.host
      port        = var.port
      user        = var.admin_username
      private_key = local.admin_key.private_key_openssh
      host_key    = "${local.head_key}\n[${var.host}]:${var.port} ${trimspace(local.host_keys.head.previous.public_key_openssh)}"
      agent       = false
      timeout     = local.ssh_timeout
      script_path = local.script_path
    }

    inline = [
      "admin_key='${local.accepted_admin_keys[length(local.accepted_admin_keys) - 1]}'",
      "host_key='${local.head_key}'",
      file("${path.module}/access/head_keys.sh"),
    ]
  }

  # The proof: Vault never holds a key that has not logged in.
  provisioner "remote-exec" {
    connection {
      type        = "ssh"
      host        = var.host
      port        = var.port
      user        = var.admin_username
      private_key = local.admin_keys[local.versions.admin_key].private_key_openssh
      host_key    = local.head_key
      agent       = false
      timeout     = local.ssh_timeout
      script_path = local.script_path
    }

    inline = ["true"]
  }
}
