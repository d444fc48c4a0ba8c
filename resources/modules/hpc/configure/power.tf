# Elastic nodes. The head gets the program that switches them, and what each group needs to catch up after a sleep.

locals {
  # What a node of each group runs to be up to date, as compute_setup does for one that is always on.
  updates = { for name in keys(var.groups) : name => join("\n", concat(local.update_script[name], local.software_script[name])) }

  power_config = jsonencode({
    idle_minutes     = var.power.idle_minutes
    budget           = var.power.budget
    currency         = var.power.currency
    fixed_price      = var.power.fixed_price
    virtual_machines = var.virtual_machines
    head             = { name = var.head.name, id = var.head_instance_id, price_on = var.power.head_price }
    nodes = [
      for name, node in var.nodes : {
        name       = name
        id         = var.compute_instance_ids[name]
        price_on   = var.power.group_prices[node.group].on
        price_off  = var.power.group_prices[node.group].off
        group      = node.group
        flavor     = var.virtual_machines ? "${var.groups[node.group].flavor}${var.groups[node.group].spot ? " spot" : ""}" : node.group
        address    = node.address
        is_elastic = node.is_elastic
        version    = "${local.group_versions[node.group]} ${local.software_version[node.group]}"
      }
    ]
  })

  power_texts = merge(
    {
      "power.sh"    = file("${path.module}/steps/power.sh")
      "nodes.sh"    = local.access_scripts["nodes.sh"]
      "settings"    = "ADMIN=${var.admin_username}\n"
      "config.json" = local.power_config
    },
    { for name, text in local.power_program : "program/${name}" => text if var.power.is_elastic },
    { for name, text in local.updates : "updates/${name}" => text if var.power.is_elastic },
  )

  power_program = merge(
    { for name in fileset("${path.module}/power", "*.py") : name => file("${path.module}/power/${name}") },
    { "switch.py" = var.switch_program },
  )

  power_bundle = join("", [
    for name, text in merge(local.power_texts, { "login/in_use" = local.admin_key.private_key_openssh }) : "${name} ${base64encode(text)}\n"
  ])
}

# Where no node is elastic, it only ends the power saving that there may have been.
resource "terraform_data" "power" {
  triggers_replace = [var.head_instance_id, var.power.is_elastic ? sha256(jsonencode(local.power_texts)) : ""]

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
    inline = local.memory_folder_script
  }

  provisioner "remote-exec" {
    connection {
      script_path = "/run/hpc-admin/send.sh"
    }

    inline = ["cat >/run/hpc-admin/bundle <<'END'\n${local.power_bundle}END"]
  }

  provisioner "remote-exec" {
    inline = [
      "script=power.sh log=/var/log/hpc-power-step.log lines=24 failure='The elastic nodes were not set up.'",
      local.access_scripts["unpack.sh"],
    ]
  }

  lifecycle {
    precondition {
      condition     = !var.power.is_elastic || local.has_volume
      error_message = "move_home: Elastic nodes need the volume that outlives the head. Move /home there first, as `hpcdeck upgrade NAME --move-home` does."
    }
  }

  depends_on = [terraform_data.access, terraform_data.partitions]
}

# Until this, a new node stays on, so that its set-up can be tried again.
resource "terraform_data" "power_release" {
  count = var.power.is_elastic ? 1 : 0

  triggers_replace = terraform_data.power.id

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
    inline = ["sudo hpc-power release"]
  }

  depends_on = [terraform_data.compute_setup]
}
