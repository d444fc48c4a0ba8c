# A private network behind a router, and one floating IP for the head. A port outlives the instance that has it.

resource "openstack_networking_network_v2" "cluster" {
  region = var.region
  name   = local.name

  depends_on = [terraform_data.checks]
}

resource "openstack_networking_subnet_v2" "cluster" {
  region          = var.region
  name            = local.name
  network_id      = openstack_networking_network_v2.cluster.id
  cidr            = var.cluster_cidr
  dns_nameservers = var.dns_servers

  # The cloud's own ports stay below the head.
  allocation_pool {
    start = cidrhost(var.cluster_cidr, 2)
    end   = cidrhost(var.cluster_cidr, 49)
  }
}

resource "openstack_networking_router_v2" "cluster" {
  region              = var.region
  name                = local.name
  external_network_id = terraform_data.external_network.input.id

  depends_on = [terraform_data.checks]
}

resource "openstack_networking_router_interface_v2" "cluster" {
  region    = var.region
  router_id = openstack_networking_router_v2.cluster.id
  subnet_id = openstack_networking_subnet_v2.cluster.id
}

resource "openstack_networking_secgroup_v2" "cluster" {
  region = var.region
  name   = local.name

  depends_on = [terraform_data.checks]
}

resource "openstack_networking_secgroup_rule_v2" "inside" {
  region            = var.region
  description       = "${var.deployment_id}-inside"
  security_group_id = openstack_networking_secgroup_v2.cluster.id
  direction         = "ingress"
  ethertype         = "IPv4"
  remote_group_id   = openstack_networking_secgroup_v2.cluster.id
}

resource "openstack_networking_secgroup_v2" "head" {
  region = var.region
  name   = "${local.name}-head"

  depends_on = [terraform_data.checks]
}

resource "openstack_networking_secgroup_rule_v2" "ssh" {
  region            = var.region
  description       = "${var.deployment_id}-ssh"
  security_group_id = openstack_networking_secgroup_v2.head.id
  direction         = "ingress"
  ethertype         = "IPv4"
  protocol          = "tcp"
  port_range_min    = local.port
  port_range_max    = local.port
  remote_ip_prefix  = "0.0.0.0/0"
}

resource "openstack_networking_port_v2" "head" {
  region             = var.region
  name               = "${local.name}-head"
  network_id         = openstack_networking_network_v2.cluster.id
  security_group_ids = [openstack_networking_secgroup_rule_v2.inside.security_group_id, openstack_networking_secgroup_rule_v2.ssh.security_group_id]

  fixed_ip {
    subnet_id  = openstack_networking_router_interface_v2.cluster.subnet_id
    ip_address = module.design.head.address
  }
}

resource "openstack_networking_port_v2" "compute" {
  for_each = module.design.nodes

  region             = var.region
  name               = local.instance_names[each.key]
  network_id         = openstack_networking_network_v2.cluster.id
  security_group_ids = [openstack_networking_secgroup_rule_v2.inside.security_group_id]

  fixed_ip {
    subnet_id  = openstack_networking_router_interface_v2.cluster.subnet_id
    ip_address = each.value.address
  }
}

resource "openstack_networking_floatingip_v2" "head" {
  region      = var.region
  description = local.name
  pool        = terraform_data.external_network.input.name
  port_id     = openstack_networking_port_v2.head.id
}
