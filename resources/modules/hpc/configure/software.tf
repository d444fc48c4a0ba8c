# Packages, mounts and scripts. They are in no user data: each node gets them over SSH, before its first job.

locals {
  software = {
    for name, kind in merge(var.groups, { head = var.head }) : name => join("\n", [
      "packages='${join(" ", kind.packages)}'",
      "mounts='${join(" ", [for point, export in var.cluster.mounts : "${point}:${export}"])}'",
      "scripts='${join(" ", [for script in kind.scripts : base64encode(replace(trimprefix(script, "\ufeff"), "\r\n", "\n"))])}'",
      file("${path.module}/steps/software.sh"),
    ])
  }

  software_version = { for name, script in local.software : name => substr(sha256(script), 0, 16) }

  software_script = {
    for name, script in local.software : name => [
      "echo ${base64encode(script)} | base64 -d | sudo install -m 0600 /dev/stdin /etc/hpc/software.sh",
      "sudo flock --close /run/hpc-setup.lock bash /etc/hpc/software.sh ${local.software_version[name]} ${lookup(var.package_folders, name, "")} || exit",
    ]
  }
}

resource "terraform_data" "head_software" {
  triggers_replace = [var.head_instance_id, local.software_version.head]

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
    inline = local.software_script.head
  }

  depends_on = [terraform_data.head_setup]
}
