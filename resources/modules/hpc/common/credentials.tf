# The consumer's password and the admin's key: made here, set on the head, then published to Vault.

locals {
  vault_folder = "${var.cloud_provider}/${var.cloud_account}/${var.requester_unique_id}"

  # What is not secret, so that browsing and checks never need to read a value.
  entry_facts = {
    deployment_id       = var.deployment_id
    host                = var.host
    port                = tostring(var.port)
    credentials_version = var.credentials_version
    host_key            = local.head_key
    node_host_key       = trimspace(tls_private_key.host["compute"].public_key_openssh)
  }
}

resource "random_password" "consumer" {
  length  = 32
  special = false

  keepers = {
    credentials_version = var.credentials_version
  }
}

resource "tls_private_key" "admin" {
  algorithm = "ED25519"
}

resource "terraform_data" "set_password" {
  triggers_replace = [var.credentials_version, var.head_instance_id, sha256(random_password.consumer.bcrypt_hash)]

  connection {
    type        = "ssh"
    host        = var.host
    port        = var.port
    user        = var.admin_username
    private_key = tls_private_key.admin.private_key_openssh
    host_key    = local.head_key
    agent       = false
    timeout     = local.ssh_timeout
    script_path = local.script_path
  }

  provisioner "remote-exec" {
    inline = ["printf '%s\\n' '${var.username}:${random_password.consumer.bcrypt_hash}' | sudo chpasswd -e"]
  }

  depends_on = [terraform_data.head_setup]
}

resource "vault_kv_secret_v2" "consumer" {
  mount               = "secret"
  name                = "${local.vault_folder}/${var.username}"
  delete_all_versions = true

  data_json = jsonencode({
    username = var.username
    password = random_password.consumer.result
    host     = var.host
    port     = var.port
  })

  custom_metadata {
    data = merge(local.entry_facts, { username = var.username })
  }

  # Vault never holds a password that the head has not been given.
  depends_on = [terraform_data.set_password]
}

resource "vault_kv_secret_v2" "admin" {
  mount               = "secret"
  name                = "${local.vault_folder}/admin"
  delete_all_versions = true

  data_json = jsonencode({
    username        = var.admin_username
    ssh_private_key = tls_private_key.admin.private_key_openssh
    ssh_public_key  = trimspace(tls_private_key.admin.public_key_openssh)
  })

  custom_metadata {
    data = merge(local.entry_facts, { username = var.admin_username })
  }
}
