# A Slurm cluster on AWS: its instances, and the volume that outlives them.

locals {
  cloud_provider       = "aws"
  host                 = aws_eip.head.public_ip
  head_instance_id     = aws_volume_attachment.home.instance_id
  compute_instance_ids = { for name, node in aws_instance.compute : name => node.id }
  provider_script      = file("${path.module}/provider.sh")
  addresses            = { head = "aws_instance.head", nodes = "aws_instance.compute", volume = "aws_ebs_volume.home" }

  # As an NVMe device shows it.
  volume_serial = replace(aws_ebs_volume.home.id, "-", "")

  flavor_sizes = {
    for name in keys(module.design.groups) : name => {
      cpus      = try(local.type_of[name].default_vcpus, 1)
      memory_mb = try(local.type_of[name].memory_size, 1024)
    }
  }

  tags = { hpc-deployment = var.deployment_id }
  zone = aws_ebs_volume.home.availability_zone
}

resource "aws_ebs_volume" "home" {
  region            = var.region
  availability_zone = coalesce(var.zone, try(local.common_zones[0], var.region))
  size              = var.home_size_gb
  type              = "gp3"
  encrypted         = true
  tags              = merge(local.tags, { Name = "${local.name}-home" })

  # So that a limit or a missing right shows before anything is billed.
  depends_on = [aws_route_table.cluster, aws_security_group.head, aws_iam_instance_profile.head, aws_iam_role_policy.head]

  lifecycle {
    ignore_changes = [availability_zone]
  }
}

# The head is shut down first, so that Slurm saves its queue.
resource "aws_volume_attachment" "home" {
  region                         = var.region
  device_name                    = "/dev/sdf"
  volume_id                      = aws_ebs_volume.home.id
  instance_id                    = aws_instance.head.id
  stop_instance_before_detaching = true
}

resource "terraform_data" "head_identity" {
  input = [module.configure.identity.head, local.kinds.head, aws_ebs_volume.home.id]
}

resource "terraform_data" "node_identity" {
  for_each = module.design.nodes

  input = [module.configure.identity[each.value.group], local.kinds[each.value.group], aws_ebs_volume.home.id]
}

resource "aws_instance" "head" {
  region                 = var.region
  ami                    = local.image_of.head
  instance_type          = local.kinds.head.flavor
  subnet_id              = aws_route_table_association.cluster.subnet_id
  private_ip             = module.design.head.address
  vpc_security_group_ids = [aws_security_group.cluster.id, aws_security_group.head.id]
  source_dest_check      = false
  iam_instance_profile   = aws_iam_instance_profile.head.name
  user_data_base64       = base64gzip("${module.configure.user_data.head}hostname: ${module.design.head.name}\n")
  tags                   = merge(local.tags, { Name = "${local.name}-head" })

  metadata_options {
    http_endpoint               = "enabled"
    http_tokens                 = "required"
    http_put_response_hop_limit = 1
  }

  root_block_device {
    volume_size = local.root_disk_gb
    volume_type = "gp3"
    encrypted   = true
    tags        = local.tags
  }

  lifecycle {
    ignore_changes       = [ami, user_data_base64]
    replace_triggered_by = [terraform_data.head_identity]
  }
}

# Each group has its own, as AWS seldom finds room for several flavors side by side.
resource "aws_placement_group" "compute" {
  for_each = module.design.groups

  region   = var.region
  name     = "hpc-${var.deployment_id}-${each.key}"
  strategy = "cluster"
  tags     = merge(local.tags, { Name = "${local.name}-${each.key}" })

  depends_on = [terraform_data.checks]
}

locals {
  placed_groups = [for name, type in local.type_of : name if try(contains(type.supported_placement_strategies, "cluster"), false)]
}

resource "aws_instance" "compute" {
  for_each = module.design.nodes

  region                 = var.region
  ami                    = local.image_of[each.value.group]
  instance_type          = local.kinds[each.value.group].flavor
  subnet_id              = aws_route_table_association.cluster.subnet_id
  private_ip             = each.value.address
  vpc_security_group_ids = [aws_security_group.cluster.id]
  placement_group        = contains(local.placed_groups, each.value.group) ? aws_placement_group.compute[each.value.group].name : null
  user_data_base64       = base64gzip("${module.configure.user_data[each.value.group]}hostname: ${each.key}\n")
  tags                   = merge(local.tags, { Name = local.instance_names[each.key], hpc-node-of = var.deployment_id })

  metadata_options {
    http_endpoint               = "enabled"
    http_tokens                 = "required"
    http_put_response_hop_limit = 1
  }

  root_block_device {
    volume_size = coalesce(local.kinds[each.value.group].disk_gb, local.root_disk_gb)
    volume_type = "gp3"
    encrypted   = true
    tags        = local.tags
  }

  # Only a persistent request lets an instance be stopped, and keep its disk.
  dynamic "instance_market_options" {
    for_each = local.kinds[each.value.group].spot ? ["spot"] : []

    content {
      market_type = "spot"

      spot_options {
        spot_instance_type             = "persistent"
        instance_interruption_behavior = "stop"
      }
    }
  }

  lifecycle {
    ignore_changes       = [ami, user_data_base64, placement_group, instance_market_options]
    replace_triggered_by = [terraform_data.node_identity[each.key]]
  }
}
