# Who the nodes are, and what each role boots from.

locals {
  head = {
    name    = "${var.name_prefix}-head"
    address = cidrhost(var.cluster_cidr, 50)
  }

  compute_nodes = {
    for index in range(var.compute_node_count) :
    "${var.name_prefix}-compute-${index + 1}" => cidrhost(var.cluster_cidr, 60 + index)
  }

  # Nothing below may depend on the node count: new user data replaces the head, and /home with it.
  # So every node knows the name of each compute node that the network has room for.
  node_room = min(1000, pow(2, 32 - tonumber(split("/", var.cluster_cidr)[1])) - 61)

  shared_settings = {
    HEAD_NAME        = local.head.name
    HEAD_ADDRESS     = local.head.address
    NODE_PREFIX      = "${var.name_prefix}-compute-"
    FIRST_NODE       = cidrhost(var.cluster_cidr, 60)
    NODE_ROOM        = local.node_room
    CLUSTER_CIDR     = var.cluster_cidr
    VIRTUAL_MACHINES = var.virtual_machines
  }

  roles = {
    head = {
      settings = merge(local.shared_settings, { ROLE = "head" })
      logins   = "AllowUsers ${var.admin_username} ${var.username}\nMatch User ${var.username}\n  PasswordAuthentication yes\n"
      files = {
        "/etc/hpc/slurm.conf" = templatefile("${path.module}/node/slurm.conf.tftpl", {
          cluster          = var.name_prefix
          head             = local.head.name
          node_room        = local.node_room
          virtual_machines = var.virtual_machines
        })
      }
    }
    compute = {
      settings = merge(local.shared_settings, { ROLE = "compute", CPUS = var.compute_cpus })
      logins   = "AllowUsers ${var.admin_username}\n"
      files    = {}
    }
  }

  public_files = {
    for name, role in local.roles : name => merge(role.files, {
      "/etc/hpc/settings"                         = join("", [for key, value in role.settings : "${key}=${value}\n"])
      "/etc/hpc/setup.sh"                         = file("${path.module}/node/setup.sh")
      "/etc/hpc/machine.sh"                       = file("${path.module}/node/machine.sh")
      "/etc/ssh/admin_keys/${var.admin_username}" = tls_private_key.admin.public_key_openssh

      # sshd keeps the first value that it finds, so this must sort before the image's own files.
      "/etc/ssh/sshd_config.d/00-hpc.conf" = join("\n", [
        "HostKey /etc/ssh/ssh_host_ed25519_key",
        "AuthorizedKeysFile .ssh/authorized_keys /etc/ssh/admin_keys/%u",
        "PermitRootLogin no",
        "PasswordAuthentication no",
        "KbdInteractiveAuthentication no",
        role.logins,
      ])
    })
  }

  user_data = {
    for name in keys(local.roles) : name => "#cloud-config\n${yamlencode({
      resize_rootfs    = var.virtual_machines
      manage_etc_hosts = false
      ssh_genkeytypes  = ["ed25519"]
      ssh_keys = {
        ed25519_private = tls_private_key.host[name].private_key_openssh
        ed25519_public  = trimspace(tls_private_key.host[name].public_key_openssh)
      }
      users = [
        { name = var.admin_username, uid = 2000, shell = "/bin/bash", no_create_home = name != "head", sudo = "ALL=(ALL) NOPASSWD:ALL" },
        { name = var.username, uid = 2001, shell = "/bin/bash", no_create_home = name != "head" },
      ]
      write_files = concat(
        [for path, content in local.public_files[name] : { path = path, content = content, permissions = "0644" }],
        [{ path = "/etc/hpc/munge.key", content = random_bytes.munge.base64, encoding = "b64", permissions = "0400" }],
      )
      bootcmd = [["install", "-d", "-m", "0700", "-o", "2000", "/var/lib/hpc-admin"]]
      runcmd  = [["bash", "/etc/hpc/setup.sh"]]
    })}"
  }
}

resource "random_bytes" "munge" {
  length = 128
}

resource "tls_private_key" "host" {
  for_each  = toset(["head", "compute"])
  algorithm = "ED25519"
}

# The outputs may not name compute nodes, so the provisioner reads whom to wait for from the plan.
resource "terraform_data" "roster" {
  input = {
    deployment_id = var.deployment_id
    head          = local.head.name
    compute_nodes = keys(local.compute_nodes)
  }
}
