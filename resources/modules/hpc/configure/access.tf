# Who can get in. One step hands the keys, the people and the nodes' names to the head, which passes them on to the compute nodes.
# So it needs only the head: a node that does not answer is noted there, and gets them when the step runs again.

locals {
  password_users = { for name, user in var.users : name => user if user.public_key == null }

  # The names that do not follow from an address.
  hosts = join("", [for name, node in var.nodes : "${node.address} ${name}\n" if node.group != "compute"])

  # Nothing in it is secret. A new compute node gets it with its set-up.
  accounts_script = join("\n", [
    "accounts='${join(" ", [for name, user in var.users : "${name}:${user.uid}"])}'",
    "first_admin_key='${split(" ", trimspace(tls_private_key.admin.public_key_openssh))[1]}'",
    "hosts='${local.hosts}'",
    file("${path.module}/access/accounts.sh"),
  ])

  access_scripts = { for script in fileset("${path.module}/access", "*.sh") : script => file("${path.module}/access/${script}") }

  role_bundles = {
    for role, keys in local.host_keys : role => merge(
      {
        "node.sh"       = local.access_scripts["node.sh"]
        "swap_munge.sh" = local.access_scripts["swap_munge.sh"]
        "accounts.sh"   = local.accounts_script
        "settings"      = "ADMIN=${var.admin_username}\n"
        "admin_keys"    = "${join("\n", local.accepted_admin_keys)}\n"
        "host_key"      = keys.in_use.private_key_openssh
        "host_key.pub"  = keys.in_use.public_key_openssh
      },
      contains(local.versions.adding, "host_keys") ? {
        "next_host_key"     = keys.newest.private_key_openssh
        "next_host_key.pub" = keys.newest.public_key_openssh
      } : {},
      local.pull_keys[role],
    )
  }

  bundle_texts = merge(
    {
      "head.sh"   = local.access_scripts["head.sh"]
      "munge.sh"  = local.access_scripts["munge.sh"]
      "nodes.sh"  = local.access_scripts["nodes.sh"]
      "logins.sh" = local.access_scripts["logins.sh"]
      "nodes"     = join("", [for name in keys(var.nodes) : "${name}\n"])
      "hosts"     = local.hosts
      "logins" = join("", [
        for name, user in var.users : "${name} ${user.suspended ? "suspended" : user.public_key == null ? "password" : "key"}\n"
      ])
      "consumer"     = "${var.username} ${sha256(random_password.consumer.bcrypt_hash)}\n"
      "login/in_use" = local.admin_key.private_key_openssh
      "newest_key"   = local.admin_keys[local.versions.admin_key].private_key_openssh
      "credential"   = var.switch_credential
    },
    { for version, key in local.retired_admin_keys : "login/retired_${version}" => key.private_key_openssh },
    { for name, user in var.users : "keys/${name}" => "${user.public_key}\n" if user.public_key != null },
    { for name, password in random_password.person : "hashes/${name}" => password.bcrypt_hash },
    [for role, files in local.role_bundles : { for name, text in files : "${role}/${name}" => text }]...
  )

  # A folder in memory, so that the admin's key reaches no disk there. It is a mount of its own, as /run runs no scripts.
  memory_folder_script = [
    "set -e",
    "sudo mkdir -p /run/hpc-admin",
    "mountpoint -q /run/hpc-admin || sudo mount -t tmpfs -o mode=0700,uid=$(id -u) tmpfs /run/hpc-admin",
  ]

  # A line for each file: its name, and its content in base64.
  bundle = join("", concat(
    [for name, text in local.bundle_texts : "${name} ${base64encode(text)}\n"],
    [for role in keys(local.role_bundles) : "${role}/munge.key ${local.munge_key}\n"],
  ))
}

resource "random_password" "person" {
  for_each = local.password_users

  length  = 32
  special = false

  keepers = {
    password_version = each.value.password_version
  }
}

resource "terraform_data" "access" {
  # hpcdeck reads these from the plan. They are not in the manifest, which a renewal leaves alone.
  input = {
    key_versions = var.key_versions
    users        = var.users
  }

  triggers_replace = [
    var.head_instance_id,
    sha256(jsonencode([
      local.access_scripts,
      var.users,
      local.hosts,
      local.accepted_admin_keys,
      local.node_key,
      local.host_keys.compute.newest.public_key_openssh,
      local.munge_key,
      [for password in random_password.person : password.bcrypt_hash],
      local.pull_keys,
      var.switch_credential,
    ])),
  ]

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

  # Not the provisioner "file", which writes its content to a temporary file on this machine.
  provisioner "remote-exec" {
    connection {
      script_path = "/run/hpc-admin/send.sh"
    }

    inline = ["cat >/run/hpc-admin/bundle <<'END'\n${local.bundle}END"]
  }

  provisioner "remote-exec" {
    inline = [
      "script=head.sh log=/var/log/hpc-access.log lines=8 failure='Keys and users were not set.'",
      local.access_scripts["unpack.sh"],
    ]
  }

  # An old key is removed only once Vault has the new one.
  depends_on = [terraform_data.head_setup, vault_kv_secret_v2.admin]
}

resource "vault_kv_secret_v2" "person" {
  for_each = local.password_users

  mount               = "secret"
  name                = "${local.vault_folder}/${each.key}"
  delete_all_versions = true

  data_json = jsonencode({
    username = each.key
    password = random_password.person[each.key].result
    host     = var.host
    port     = var.port
  })

  custom_metadata {
    data = merge(local.entry_facts, { username = each.key })
  }

  depends_on = [terraform_data.access]
}
