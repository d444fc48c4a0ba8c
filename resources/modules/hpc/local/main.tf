# A real Slurm cluster on this machine: each node is a set of unprivileged namespaces on one shared image.

locals {
  host = "127.0.0.1"
  port = coalesce(var.ssh_port, 20000 + parseint(substr(sha1(var.deployment_id), 0, 6), 16) % 10000)

  cluster_dir = abspath("${coalesce(var.nodes_dir, "${path.root}/.nodes")}/${var.deployment_id}")
}

module "common" {
  source = "../common"

  deployment_id        = var.deployment_id
  cloud_provider       = "local"
  cloud_account        = var.cloud_account
  requester_unique_id  = var.requester_unique_id
  username             = var.username
  admin_username       = var.admin_username
  credentials_version  = var.credentials_version
  key_versions         = var.key_versions
  users                = var.users
  name_prefix          = var.name_prefix
  compute_node_count   = var.compute_node_count
  compute_cpus         = var.compute_cpus
  compute_memory_mb    = null
  job_limits           = var.job_limits
  accounting           = var.accounting
  cluster_cidr         = var.cluster_cidr
  virtual_machines     = false
  head_instance_id     = terraform_data.head_boot.output
  compute_instance_ids = { for name, node in terraform_data.compute : name => node.id }
  host                 = local.host
  port                 = terraform_data.ssh_forward.output.port
}

# Each command below is one argument to the launcher; values reach it by environment, never through a shell.

resource "terraform_data" "network" {
  triggers_replace = { dir = local.cluster_dir, cidr = var.cluster_cidr }

  provisioner "local-exec" {
    interpreter = ["bash", "${path.module}/launcher/cluster", "up"]
    command     = "network"
    environment = {
      CLUSTER_DIR = self.triggers_replace.dir
      ADDRESS     = "${cidrhost(var.cluster_cidr, 1)}/${split("/", var.cluster_cidr)[1]}"
    }
  }

  provisioner "local-exec" {
    when        = destroy
    interpreter = ["bash", "${path.module}/launcher/cluster", "down"]
    command     = "all"
    environment = { CLUSTER_DIR = self.triggers_replace.dir }
  }
}

resource "terraform_data" "ssh_forward" {
  input            = { dir = local.cluster_dir, port = local.port }
  triggers_replace = [terraform_data.network.id, local.port]

  provisioner "local-exec" {
    interpreter = ["bash", "${path.module}/launcher/cluster", "up"]
    command     = "forward"
    environment = { CLUSTER_DIR = local.cluster_dir, PORT = local.port, ADDRESS = module.common.head.address }
  }

  provisioner "local-exec" {
    when        = destroy
    interpreter = ["bash", "${path.module}/launcher/cluster", "down"]
    command     = "forward"
    environment = { CLUSTER_DIR = self.input.dir }
  }
}

resource "terraform_data" "accounting_packages" {
  count = var.accounting ? 1 : 0

  triggers_replace = terraform_data.network.id

  provisioner "local-exec" {
    interpreter = ["bash", "${path.module}/launcher/cluster"]
    command     = "accounting"
    environment = { CLUSTER_DIR = local.cluster_dir }
  }
}

# A change of one of these replaces its nodes. Its first appearance does not, so nodes of an older module stay.
resource "terraform_data" "head_identity" {
  input = [terraform_data.network.id, module.common.identity.head]
}

# A new controller knows no node that registered with the old one.
resource "terraform_data" "compute_identity" {
  input = [terraform_data.head.id, module.common.identity.compute]
}

resource "terraform_data" "head" {
  input = { dir = local.cluster_dir, name = module.common.head.name }

  lifecycle {
    # Older modules kept the user data's hash there.
    ignore_changes       = [triggers_replace]
    replace_triggered_by = [terraform_data.head_identity]
  }

  provisioner "local-exec" {
    interpreter = ["bash", "${path.module}/launcher/cluster", "up", "--no-wait"]
    command     = self.input.name
    environment = { CLUSTER_DIR = local.cluster_dir, ADDRESS = module.common.head.address, USER_DATA = module.common.user_data.head }
  }

  # As in a cloud, /home goes with the head.
  provisioner "local-exec" {
    when        = destroy
    interpreter = ["bash", "${path.module}/launcher/cluster", "down", "--with-home"]
    command     = self.input.name
    environment = { CLUSTER_DIR = self.input.dir }
  }

  depends_on = [terraform_data.accounting_packages]
}

# Apart from the head itself, so that compute nodes boot beside it and not after it.
resource "terraform_data" "head_boot" {
  input            = terraform_data.head.id
  triggers_replace = terraform_data.head.id

  provisioner "local-exec" {
    interpreter = ["bash", "${path.module}/launcher/cluster", "up"]
    command     = module.common.head.name
    environment = { CLUSTER_DIR = local.cluster_dir }
  }
}

resource "terraform_data" "compute" {
  for_each = module.common.compute_nodes

  input = { dir = local.cluster_dir }

  lifecycle {
    ignore_changes       = [triggers_replace]
    replace_triggered_by = [terraform_data.compute_identity]
  }

  provisioner "local-exec" {
    interpreter = ["bash", "${path.module}/launcher/cluster", "up"]
    command     = each.key
    environment = { CLUSTER_DIR = local.cluster_dir, ADDRESS = each.value, USER_DATA = module.common.user_data.compute }
  }

  provisioner "local-exec" {
    when        = destroy
    interpreter = ["bash", "${path.module}/launcher/cluster", "down"]
    command     = each.key
    environment = { CLUSTER_DIR = self.input.dir }
  }
}
