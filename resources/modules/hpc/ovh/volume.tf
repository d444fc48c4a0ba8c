# The volume that outlives the machines.

# A volume cannot change its region, and a new one would be empty.
resource "terraform_data" "volume_region" {
  count = module.configure.has_volume ? 1 : 0

  input = var.region

  lifecycle {
    ignore_changes = [input]
  }
}

resource "ovh_cloud_storage_block_volume" "home" {
  count = module.configure.has_volume ? 1 : 0

  service_name = local.project
  name         = "${local.name}-home"
  region       = var.region
  size         = var.home_size_gb
  volume_type  = "HIGH_SPEED_GEN2"

  # Where this is left out, the provider may replace the volume at any update.
  encryption = { enabled = false }

  depends_on = [terraform_data.checks]

  lifecycle {
    precondition {
      condition     = terraform_data.volume_region[0].input == var.region
      error_message = "region: The volume with /home is in ${terraform_data.volume_region[0].input}, and cannot move. Make a new cluster there, and copy the files."
    }
  }
}

# The provider plans a volume's id as unknown at any update, which would detach it and replace the nodes.
# Its zone is unknown only where the volume is made anew.
resource "terraform_data" "volume_id" {
  count = module.configure.has_volume ? 1 : 0

  input            = ovh_cloud_storage_block_volume.home[0].id
  triggers_replace = [ovh_cloud_storage_block_volume.home[0].availability_zone]

  lifecycle {
    ignore_changes = [input]
  }
}

# The instance that takes user data cannot name a volume, so this goes through the API.
resource "terraform_data" "attachment" {
  count = module.configure.has_volume ? 1 : 0

  triggers_replace = {
    PROJECT  = local.project
    VOLUME   = terraform_data.volume_id[0].input
    INSTANCE = ovh_cloud_project_instance.head.id
  }

  provisioner "local-exec" {
    interpreter = ["bash", "${path.module}/attach.sh"]
    command     = "attach"
    environment = self.triggers_replace
  }

  provisioner "local-exec" {
    when        = destroy
    interpreter = ["bash", "${path.module}/attach.sh"]
    command     = "detach"
    environment = self.triggers_replace
  }
}
