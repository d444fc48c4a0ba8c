# A real Slurm cluster on this machine: each node is a set of unprivileged namespaces on one shared image.

locals {
  host = "127.0.0.1"
  port = coalesce(var.ssh_port, 20000 + parseint(substr(sha1(var.deployment_id), 0, 6), 16) % 10000)

  cluster_dir = abspath("${coalesce(var.nodes_dir, "${path.root}/.nodes")}/${var.deployment_id}")

  package_set_of = {
    for name, kind in merge(module.design.groups, { head = module.design.head }) : name => join(" ", kind.packages) if length(kind.packages) > 0
  }
}

module "configure" {
  source = "../configure"

  head       = module.design.head
  groups     = module.design.groups
  nodes      = module.design.nodes
  partitions = module.design.partitions
  cluster    = module.design.cluster
  power      = module.design.power

  deployment_id       = var.deployment_id
  cloud_provider      = "local"
  cloud_account       = var.cloud_account
  requester_unique_id = var.requester_unique_id
  username            = var.username
  admin_username      = var.admin_username
  credentials_version = var.credentials_version
  key_versions        = var.key_versions
  users               = var.users
  job_limits          = var.job_limits
  accounting          = var.accounting
  move_home           = var.move_home

  virtual_machines     = false
  flavor_sizes         = { for name in keys(module.design.groups) : name => { cpus = 2, memory_mb = null } }
  head_instance_id     = terraform_data.head_boot.output
  compute_instance_ids = { for name, node in terraform_data.compute : name => node.id }
  switch_program       = file("${path.module}/switch.py")
  switch_credential    = join("", terraform_data.switch[*].id)
  volume_id            = null
  package_folders      = { for name, set in local.package_set_of : name => "/home/.packages/${terraform_data.packages[set].output}" }
  host                 = local.host
  port                 = terraform_data.ssh_forward.output.port
  addresses            = { head = "terraform_data.head", nodes = "terraform_data.compute", volume = "terraform_data.volume[0]" }
}

# Each command below is one argument to the launcher; values reach it by environment, never through a shell.

# The folder of /home, which stays when the network and the nodes are made again.
resource "terraform_data" "volume" {
  count = module.configure.has_volume ? 1 : 0

  triggers_replace = { dir = local.cluster_dir }

  provisioner "local-exec" {
    when        = destroy
    interpreter = ["bash", "${path.module}/launcher/cluster", "down"]
    command     = "all"
    environment = { CLUSTER_DIR = self.triggers_replace.dir }
  }
}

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
    command     = "network"
    environment = { CLUSTER_DIR = self.triggers_replace.dir }
  }

  depends_on = [terraform_data.volume]
}

resource "terraform_data" "launcher" {
  triggers_replace = [for name in fileset("${path.module}/launcher", "*") : filesha256("${path.module}/launcher/${name}")]

  provisioner "local-exec" {
    interpreter = ["bash", "${path.module}/launcher/cluster", "up"]
    command     = "launcher"
    environment = { CLUSTER_DIR = local.cluster_dir }
  }

  depends_on = [terraform_data.network]
}

resource "terraform_data" "switch" {
  count = module.design.power.is_elastic ? 1 : 0

  triggers_replace = terraform_data.network.id

  provisioner "local-exec" {
    interpreter = ["bash", "${path.module}/launcher/cluster", "up"]
    command     = "switch"
    environment = { CLUSTER_DIR = local.cluster_dir }
  }

  depends_on = [terraform_data.launcher]
}

resource "terraform_data" "ssh_forward" {
  input            = { dir = local.cluster_dir, port = local.port }
  triggers_replace = [terraform_data.network.id, local.port]

  provisioner "local-exec" {
    interpreter = ["bash", "${path.module}/launcher/cluster", "up"]
    command     = "forward"
    environment = { CLUSTER_DIR = local.cluster_dir, PORT = local.port, ADDRESS = module.design.head.address }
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

# The nodes have no way out, so this machine fetches for them.
resource "terraform_data" "packages" {
  for_each = toset(values(local.package_set_of))

  input            = substr(sha256(each.key), 0, 16)
  triggers_replace = terraform_data.network.id

  provisioner "local-exec" {
    interpreter = ["bash", "${path.module}/launcher/cluster", "packages", self.input]
    command     = each.key
    environment = { CLUSTER_DIR = local.cluster_dir }
  }
}

# A change of one of these replaces its nodes. Its first appearance does not, so nodes of an older module stay.
resource "terraform_data" "head_identity" {
  input = [terraform_data.network.id, module.configure.identity.head]
}

resource "terraform_data" "node_identity" {
  for_each = module.design.nodes

  input = [terraform_data.network.id, module.configure.identity[each.value.group], each.value.address]
}

# Without a volume, a new head has a new /home, and knows no node that registered with the old one.
resource "terraform_data" "home_holder" {
  for_each = toset([module.configure.has_volume ? "volume" : "head"])

  input = each.key == "head" ? terraform_data.head.id : ""
}

resource "terraform_data" "head" {
  input = { dir = local.cluster_dir, name = module.design.head.name }

  lifecycle {
    # Older modules kept the user data's hash there.
    ignore_changes       = [triggers_replace]
    replace_triggered_by = [terraform_data.head_identity]
  }

  provisioner "local-exec" {
    interpreter = ["bash", "${path.module}/launcher/cluster", "up", "--no-wait"]
    command     = self.input.name
    environment = { CLUSTER_DIR = local.cluster_dir, ADDRESS = module.design.head.address, USER_DATA = module.configure.user_data.head }
  }

  provisioner "local-exec" {
    when        = destroy
    interpreter = ["bash", "${path.module}/launcher/cluster", "down", "--head"]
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
    command     = module.design.head.name
    environment = { CLUSTER_DIR = local.cluster_dir }
  }
}

resource "terraform_data" "compute" {
  for_each = module.design.nodes

  input = { dir = local.cluster_dir }

  lifecycle {
    ignore_changes       = [triggers_replace]
    replace_triggered_by = [terraform_data.node_identity[each.key], terraform_data.home_holder]
  }

  provisioner "local-exec" {
    interpreter = ["bash", "${path.module}/launcher/cluster", "up"]
    command     = each.key
    environment = {
      CLUSTER_DIR = local.cluster_dir
      ADDRESS     = each.value.address
      USER_DATA   = module.configure.user_data[each.value.group]
      INSTANCE    = self.id
    }
  }

  provisioner "local-exec" {
    when        = destroy
    interpreter = ["bash", "${path.module}/launcher/cluster", "down"]
    command     = each.key
    environment = { CLUSTER_DIR = self.input.dir }
  }
}
