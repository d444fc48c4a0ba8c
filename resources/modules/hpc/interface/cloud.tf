# Every cloud's module links to this file, and tells in locals what it has made.

locals {
  name = "${var.name_prefix}-${var.deployment_id}"
  port = 22

  instance_names = { for node in keys(module.design.nodes) : node => "${local.name}-${trimprefix(node, "${var.name_prefix}-")}" }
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

  virtual_machines     = true
  package_folders      = {}
  switch_program       = file("${path.module}/switch.py")
  cloud_provider       = local.cloud_provider
  host                 = local.host
  port                 = local.port
  head_instance_id     = local.head_instance_id
  compute_instance_ids = local.compute_instance_ids
  volume_id            = local.volume_serial
  flavor_sizes         = local.flavor_sizes
  switch_credential    = local.switch_credential
  provider_script      = local.provider_script
  addresses            = local.addresses
}
