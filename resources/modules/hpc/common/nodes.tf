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

  # Nothing below depends on the node count, so that growing and shrinking touch no other node.
  # Instead every node knows the name of each compute node that the network has room for.
  node_room = min(1000, pow(2, 32 - tonumber(split("/", var.cluster_cidr)[1])) - 61)

  shared_settings = {
    HEAD_NAME        = local.head.name
    HEAD_ADDRESS     = local.head.address
    NODE_PREFIX      = "${var.name_prefix}-compute-"
    FIRST_NODE       = cidrhost(var.cluster_cidr, 60)
    NODE_ROOM        = local.node_room
    CLUSTER_CIDR     = var.cluster_cidr
    VIRTUAL_MACHINES = var.virtual_machines
    CPUS             = var.compute_cpus
    JOB_LIMITS       = var.job_limits
    ACCOUNTING       = var.accounting
    DRAIN_REASON     = "'job settings are being changed'"
  }

  # Part of a machine's memory is its system's. Where the size is not known, the head takes its own for it.
  memory_per_cpu = var.compute_memory_mb == null ? "" : floor(var.compute_memory_mb * 0.8 / var.compute_cpus)

  roles = {
    head = {
      settings = merge(local.shared_settings, { ROLE = "head", MEMORY_PER_CPU = local.memory_per_cpu })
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
      settings = merge(local.shared_settings, { ROLE = "compute" })
      logins   = "AllowUsers ${var.admin_username}\n"
      files    = {}
    }
  }

  scripts = {
    for script in fileset("${path.module}/node", "*.sh") : "/etc/hpc/${script}" => file("${path.module}/node/${script}")
  }

  # A node notes the version that it was last set up with.
  setup_version = {
    for name, role in local.roles : name => substr(sha256(jsonencode([local.scripts, role.files, role.settings])), 0, 16)
  }

  # First boot gets these in its user data, and a running node over SSH.
  setup_files = {
    for name, role in local.roles : name => merge(local.scripts, role.files, {
      "/etc/hpc/settings" = join("", [
        for key, value in merge(role.settings, { SETUP_VERSION = local.setup_version[name] }) : "${key}=${value}\n"
      ])
    })
  }

  # All that a running node cannot be told again. A change of it replaces the node. The keys are the first ones.
  identity = {
    for name in keys(local.roles) : name => nonsensitive(sha256(jsonencode([
      var.name_prefix,
      var.cluster_cidr,
      var.username,
      var.admin_username,
      name == "compute" ? var.compute_cpus : 0,
      tls_private_key.admin.public_key_openssh,
      tls_private_key.host[name].public_key_openssh,
      random_bytes.munge.base64,
    ])))
  }

  public_files = {
    for name, role in local.roles : name => merge(local.setup_files[name], {
      "/etc/ssh/admin_keys/${var.admin_username}" = "${join("\n", local.accepted_admin_keys)}\n"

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
        ed25519_private = local.host_keys[name].in_use.private_key_openssh
        ed25519_public  = trimspace(local.host_keys[name].in_use.public_key_openssh)
      }
      users = [
        { name = var.admin_username, uid = 2000, shell = "/bin/bash", no_create_home = name != "head", sudo = "ALL=(ALL) NOPASSWD:ALL" },
        { name = var.username, uid = 2001, shell = "/bin/bash", no_create_home = name != "head" },
      ]
      write_files = concat(
        [for path, content in local.public_files[name] : { path = path, content = content, permissions = "0644" }],
        [{ path = "/etc/hpc/munge.key", content = local.munge_key, encoding = "b64", permissions = "0400" }],
      )
      bootcmd = [["install", "-d", "-m", "0700", "-o", "2000", "/var/lib/hpc-admin"]]
      runcmd  = [["bash", "/etc/hpc/setup.sh"]]
    })}"
  }
}

# The outputs may not name compute nodes, so the provisioner reads whom to wait for from the plan.
resource "terraform_data" "roster" {
  input = {
    deployment_id = var.deployment_id
    head          = local.head.name
    compute_nodes = keys(local.compute_nodes)
  }
}
