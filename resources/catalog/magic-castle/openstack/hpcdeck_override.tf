module "configuration" {
  public_keys = concat(var.public_keys, [tls_private_key.hpcdeck_admin.public_key_openssh])
}

# The shell script around it fails in a folder whose path has a space.
data "external" "keystone" {
  program = ["python3", "${path.module}/external/keystone.py"]
}

# Each resource bears the deployment's id, by which hpcdeck finds what an interrupted run has left.

resource "openstack_compute_instance_v2" "instances" {
  metadata = { hpcdeck = local.hpcdeck_id }
}

resource "openstack_blockstorage_volume_v3" "volumes" {
  description = "Magic Castle ${local.hpcdeck_id}"
}

resource "openstack_networking_floatingip_v2" "fip" {
  description = "${var.cluster_name}-${each.key} ${local.hpcdeck_id}"
}

resource "openstack_networking_port_v2" "nic" {
  description = "Magic Castle ${local.hpcdeck_id}"
}

resource "openstack_networking_secgroup_v2" "global" {
  description = "All nodes of ${local.hpcdeck_id}"
}

resource "openstack_networking_secgroup_v2" "external" {
  description = "The ${each.key} nodes of ${local.hpcdeck_id}"
}

resource "openstack_networking_secgroup_rule_v2" "all" {
  description = "Inside ${local.hpcdeck_id}"
}

resource "openstack_networking_secgroup_rule_v2" "rule" {
  description = "${each.key} of ${local.hpcdeck_id}"
}
