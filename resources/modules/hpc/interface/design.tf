# Every provider's module links to this file, and makes machines for what the design says.

module "design" {
  source = "../design"

  name_prefix        = var.name_prefix
  cluster_cidr       = var.cluster_cidr
  region             = var.region
  image              = var.image
  head_flavor        = coalesce(var.head_flavor, local.default_flavor)
  compute_flavor     = coalesce(var.compute_flavor, local.default_flavor)
  compute_node_count = var.compute_node_count
  compute_cpus       = var.compute_cpus
  node_groups        = var.node_groups
  node_addresses     = var.node_addresses
  partitions         = var.partitions
  packages           = var.packages
  setup_script       = var.setup_script
  mounts             = var.mounts
  home_size_gb       = var.home_size_gb
  home_quota_gb      = var.home_quota_gb
  compute_always_on  = var.compute_always_on
  idle_minutes       = var.idle_minutes
  monthly_budget     = var.monthly_budget
  prices             = var.prices
  has_catalog        = local.has_catalog
}

moved {
  from = module.common
  to   = module.configure
}
