# Slurm's partitions. A node registers with the feature group_NAME, by which a partition takes it in.

locals {
  partition_options = {
    for name, partition in var.partitions : name => {
      Nodes        = length(partition.groups) == length(var.groups) ? "ALL" : join(",", formatlist("group_%s", partition.groups))
      Default      = partition.default ? "YES" : null
      MaxTime      = partition.max_minutes
      DefaultTime  = partition.default_minutes
      PriorityTier = partition.priority_tier

      # The default of the whole cluster suits the group compute.
      Sizes = join(",", partition.groups) == "compute" ? null : join(",", [
        for group in partition.groups : "${local.sizes[group].cpus}:${local.sizes[group].memory_mb}"
      ])
    }
  }

  wanted_partitions = join("", flatten([
    for name, options in local.partition_options : [for key, value in options : "${name} ${key} ${value}\n" if value != null]
  ]))
  wanted_features = join("", [for name, group in var.groups : "${var.cluster.name}-${name} ${join(",", group.features)}\n"])

  partitions_script = file("${path.module}/steps/partitions.sh")
}

resource "terraform_data" "partitions" {
  triggers_replace = [var.head_instance_id, sha256(jsonencode([local.wanted_partitions, local.wanted_features, local.partitions_script]))]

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
      "echo ${base64encode(local.partitions_script)} | base64 -d | sudo install /dev/stdin /etc/hpc/partitions.sh",
      "sudo /etc/hpc/partitions.sh apply '${local.wanted_partitions}' '${local.wanted_features}'",
    ]
  }

  depends_on = [terraform_data.head_setup]
}
