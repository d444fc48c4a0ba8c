# What the head and each group boot from. Each of those is a kind of node.

locals {
  role_of = merge({ head = "head" }, { for name in keys(var.groups) : name => "compute" })

  # Part of a machine's memory is its system's. Where the size is not known, the head takes its own for it.
  sizes = {
    for name, group in var.groups : name => {
      cpus      = coalesce(group.cpus, var.flavor_sizes[name].cpus)
      memory_mb = try(floor(coalesce(group.memory_mb, var.flavor_sizes[name].memory_mb) * 0.8), "")
    }
  }

  # Nothing in it depends on the nodes or the other groups, so that growing and shrinking touch no other node.
  # Instead every node knows the name of each node of the group compute that the network has room for.
  shared_settings = {
    HEAD_NAME        = var.head.name
    HEAD_ADDRESS     = var.head.address
    NODE_PREFIX      = "${var.cluster.name}-compute-"
    FIRST_NODE       = var.cluster.first_node
    NODE_ROOM        = var.cluster.node_room
    CLUSTER_CIDR     = var.cluster.cidr
    VIRTUAL_MACHINES = var.virtual_machines
    JOB_LIMITS       = var.job_limits
    ACCOUNTING       = var.accounting
    HAS_VOLUME       = local.has_volume
    DRAIN_REASON     = "'job settings are being changed'"
  }

  head_settings = merge(local.shared_settings, {
    ROLE           = "head"
    DEPLOYMENT_ID  = var.deployment_id
    CPUS           = var.groups.compute.cpus
    MEMORY_PER_CPU = try(floor(local.sizes.compute.memory_mb / var.groups.compute.cpus), "")
    VOLUME_ID      = var.volume_id == null ? "" : var.volume_id
    VOLUME_GB      = var.volume_id == null ? "" : var.cluster.home_size_gb
    HOME_QUOTA_GB  = var.cluster.home_quota_gb == null ? "" : var.cluster.home_quota_gb
  })

  group_settings = {
    for name, group in var.groups : name => merge(local.shared_settings, {
      ROLE      = "compute"
      CPUS      = local.sizes[name].cpus
      MEMORY_MB = group.memory_mb == null ? "" : group.memory_mb
      FEATURES  = join(",", group.features)
    })
  }

  # A cloud takes only so much user data, so a node gets only the scripts of its role, without their comments.
  # The head's copy of rejoin.sh tells hpcdeck that the nodes come back from a reboot by themselves.
  own_scripts = {
    head    = ["controller.sh", "accounting.sh", "enrol.sh", "drain.sh", "home.sh", "volume.sh", "quota.sh", "hold_queue.sh"]
    compute = ["pull.py", "elastic.sh"]
  }
  scripts = {
    for role, own in local.own_scripts : role => merge({ "/etc/hpc/provider.sh" = var.provider_script }, {
      for name in concat(["setup.sh", "machine.sh", "supervisor.sh", "rejoin.sh", "addresses.sh"], own) :
      "/etc/hpc/${name}" => replace(file("${path.module}/node/${name}"), "/(?m)^ *# .*\\n/", "")
    })
  }

  head_files = merge(local.scripts.head, {
    "/etc/hpc/slurm.conf" = templatefile("${path.module}/node/slurm.conf.tftpl", {
      cluster          = var.cluster.name
      virtual_machines = var.virtual_machines
    })
  })

  # A node notes the version that it was last set up with.
  head_version   = substr(sha256(jsonencode([local.head_files, local.head_settings])), 0, 16)
  group_versions = { for name, settings in local.group_settings : name => substr(sha256(jsonencode([local.scripts.compute, settings])), 0, 16) }

  # First boot gets these in its user data, and a running node over SSH.
  setup_files = merge(
    {
      head = merge(local.head_files, {
        "/etc/hpc/settings" = join("", [for key, value in merge(local.head_settings, { SETUP_VERSION = local.head_version }) : "${key}=${value}\n"])
      })
    },
    {
      for name, settings in local.group_settings : name => merge(local.scripts.compute, {
        "/etc/hpc/settings" = join("", [for key, value in merge(settings, { SETUP_VERSION = local.group_versions[name] }) : "${key}=${value}\n"])
      })
    },
  )

  # Their slurmd waits for the step over SSH, which brings their software, and follows their partitions and the power saving.
  held_groups = [
    for name, group in var.groups : name
    if name != "compute" || var.power.is_elastic || length(group.packages) + length(group.scripts) + length(var.cluster.mounts) > 0
  ]

  # All that a running node cannot be told again. A change of it replaces the node. The keys are the first ones.
  identity = {
    for name, role in local.role_of : name => nonsensitive(sha256(jsonencode([
      var.cluster.name,
      var.cluster.cidr,
      var.username,
      var.admin_username,
      try([var.groups[name].cpus, var.groups[name].memory_mb], 0),
      tls_private_key.admin.public_key_openssh,
      tls_private_key.host[role].public_key_openssh,
      random_bytes.munge.base64,
    ])))
  }

  logins = {
    head    = "AllowUsers ${var.admin_username} ${var.username}\nMatch User ${var.username}\n  PasswordAuthentication yes\n"
    compute = "AllowUsers ${var.admin_username}\n"
  }

  public_files = {
    for name, role in local.role_of : name => merge(local.setup_files[name], contains(local.held_groups, name) ? { "/etc/hpc/held" = "" } : {}, {
      "/etc/ssh/admin_keys/${var.admin_username}"                                                                                  = "${join("\n", local.accepted_admin_keys)}\n"

      # sshd keeps the first value that it finds, so this must sort before the image's own files.
      "/etc/ssh/sshd_config.d/00-hpc.conf" = join("\n", [
        "HostKey /etc/ssh/ssh_host_ed25519_key",
        "AuthorizedKeysFile .ssh/authorized_keys /etc/ssh/admin_keys/%u",
        "PermitRootLogin no",
        "PasswordAuthentication no",
        "KbdInteractiveAuthentication no",
        local.logins[role],
      ])
    })
  }

  user_data = {
    for name, role in local.role_of : name => "#cloud-config\n${yamlencode({
      resize_rootfs    = var.virtual_machines
      manage_etc_hosts = false
      ssh_genkeytypes  = ["ed25519"]
      ssh_keys = {
        ed25519_private = local.host_keys[role].in_use.private_key_openssh
        ed25519_public  = trimspace(local.host_keys[role].in_use.public_key_openssh)
      }
      users = [
        { name = var.admin_username, uid = 2000, shell = "/bin/bash", no_create_home = name != "head", sudo = "ALL=(ALL) NOPASSWD:ALL" },
        { name = var.username, uid = 2001, shell = "/bin/bash", no_create_home = name != "head" },
      ]
      write_files = concat(
        [for path, content in local.public_files[name] : { path = path, content = content, permissions = "0644" }],
        [{ path = "/etc/hpc/munge.key", content = local.munge_key, encoding = "b64", permissions = "0400" }],
        role == "head" ? [] : [for file in ["own.pem", "peer.pem"] : { path = "/etc/hpc/pull/${file}", content = local.pull_keys.compute[file], permissions = "0600" } if var.power.is_elastic],
      )
      bootcmd = [["install", "-d", "-m", "0700", "-o", "2000", "/var/lib/hpc-admin"]]
      runcmd  = [["bash", "/etc/hpc/setup.sh"]]
    })}"
  }
}
