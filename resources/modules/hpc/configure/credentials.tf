# The consumer's password: made here and set on the head. Then it is published to Vault, as is the admin's key.

locals {
  vault_folder = "${var.cloud_provider}/${var.cloud_account}/${var.requester_unique_id}"

  # What is not secret, so that browsing and checks never need to read a value.
  entry_facts = merge(
    {
      deployment_id = var.deployment_id
      host          = var.host
      port          = tostring(var.port)
      host_key      = local.head_key
      node_host_key = local.node_key
    },
    contains(local.versions.adding, "host_keys") ? {
      next_host_key      = trimspace(local.host_keys.head.newest.public_key_openssh)
      next_node_host_key = trimspace(local.host_keys.compute.newest.public_key_openssh)
    } : {},
  )

  key_facts = { for name, time in terraform_data.renewal_time : "${name}_renewed" => time.input }
}

resource "random_password" "consumer" {
  length  = 32
  special = false

  keepers = {
    credentials_version = var.credentials_version
  }
}

resource "terraform_data" "set_password" {
  triggers_replace = [var.credentials_version, var.head_instance_id, sha256(random_password.consumer.bcrypt_hash)]

  connection {
    type        = "ssh"
    host        = var.host
    port        = var.port
    user        = var.admin_username
    private_key = local.admin_key.private_key_openssh
    host_key    = local.head_key
    agent       = false
    timeout     = local.ssh_timeout
    script_path = local.script_path
  }

  provisioner "remote-exec" {
    inline = [
      "set -e",
      "timeout 1800 sh -c 'until [ -e /etc/hpc/ready ] || [ -e /var/lib/cloud/instance/boot-finished ]; do sleep 1; done'",
      "printf '%s\\n' '${var.username}:${random_password.consumer.bcrypt_hash}' | sudo chpasswd -e",
      "echo ${sha256(random_password.consumer.bcrypt_hash)} | sudo install -D -m 0600 /dev/stdin /etc/hpc/passwords/${var.username}",
    ]
  }

  # Not on the head's set-up, so that a password can be renewed while that fails.
  depends_on = [terraform_data.head_credentials]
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
    data = merge(local.entry_facts, { username = var.username, credentials_version = var.credentials_version })
  }

  # Vault never holds a password that the head has not been given.
  depends_on = [terraform_data.set_password]
}

resource "vault_kv_secret_v2" "admin" {
  mount               = "secret"
  name                = "${local.vault_folder}/admin"
  delete_all_versions = true

  data_json = jsonencode(merge(
    {
      username        = var.admin_username
      ssh_private_key = local.admin_key.private_key_openssh
      ssh_public_key  = trimspace(local.admin_key.public_key_openssh)
    },
    { for version, key in local.retired_admin_keys : "retired_ssh_private_key_${version}" => key.private_key_openssh },
  ))

  custom_metadata {
    data = merge(local.entry_facts, local.key_facts, { username = var.admin_username })
  }

  depends_on = [terraform_data.head_credentials]
}
