# User data is for first boot only. These steps wait for it, and bring running nodes up to date over SSH.

locals {
  update_script = {
    for name, files in local.setup_files : name => concat(
      ["version=${merge(local.group_versions, { head = local.head_version })[name]}", "install_files() {"],
      [for path, content in files : "echo ${base64encode(content)} | base64 -d | sudo install -m 0644 /dev/stdin ${path}"],
      ["}", "(", file("${path.module}/update_node.sh"), ") || exit"],
    )
  }

  # OpenTofu checks a bastion against host_key too, which it writes to a known_hosts file. So that gets a second line.
  keys_behind_head = "${local.node_key}\n[${var.host}]:${var.port} ${local.head_key}"

  ssh_timeout = var.virtual_machines ? "10m" : "30s"

  # Not in /home or /tmp: the consumer can fill the first and watch the second.
  script_path = "/var/lib/hpc-admin/step-%RAND%.sh"
}

resource "terraform_data" "head_setup" {
  triggers_replace = [var.head_instance_id, local.head_version]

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
    inline = local.update_script.head
  }

  # It switches the host key.
  depends_on = [terraform_data.head_credentials]
}

resource "terraform_data" "compute_setup" {
  for_each = var.nodes

  # An elastic node may be off later on, and gets what changes from the head.
  triggers_replace = concat(
    [var.compute_instance_ids[each.key]],
    each.value.is_elastic ? [] : [local.group_versions[each.value.group], local.software_version[each.value.group]],
  )

  connection {
    type             = "ssh"
    bastion_host     = var.host
    bastion_port     = var.port
    bastion_host_key = local.head_key
    host             = each.value.address
    user             = var.admin_username
    private_key      = local.admin_key.private_key_openssh
    host_key         = local.keys_behind_head
    agent            = false
    timeout          = local.ssh_timeout
    script_path      = local.script_path
  }

  provisioner "remote-exec" {
    inline = concat(
      local.update_script[each.value.group],
      ["echo ${base64encode(local.accounts_script)} | base64 -d | sudo bash || exit"],
      local.software_script[each.value.group],
      ["sudo bash /etc/hpc/elastic.sh ${each.value.is_elastic ? "on" : "off"}"],
    )
  }

  # A compute node fetches Slurm's configuration from the head.
  depends_on = [terraform_data.head_setup, terraform_data.partitions, terraform_data.power]
}
