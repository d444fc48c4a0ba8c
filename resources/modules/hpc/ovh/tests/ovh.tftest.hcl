# Runs on the real OVH provider's schema, with every call to a server mocked: `tofu init && tofu test`.

mock_provider "vault" {}

mock_provider "ovh" {
  mock_data "ovh_cloud_floating_ips" {
    defaults = { floating_ips = [] }
  }
  mock_data "ovh_cloud_project_flavors" {
    defaults = { flavors = [
      { id = "flavor-small", name = "b3-8", os_type = "linux", vcpus = 2, quota = 5, available = true, ram = 8, disk = 50, region = "SBG5", type = "ovh.ssd", inbound_bandwidth = 1, outbound_bandwidth = 1, capabilities = [], plan_codes = { hourly = "h", monthly = "m" } },
    ] }
  }
  mock_data "ovh_cloud_project_images" {
    defaults = { images = [
      { id = "image-1", name = "Ubuntu 24.04", creation_date = "2026-01-01T00:00:00Z", flavor_type = "", min_disk = 0, min_ram = 0, plan_code = "", region = "SBG5", size = 3, status = "active", tags = [], type = "linux", user = "ubuntu", visibility = "public" },
    ] }
  }
  mock_data "ovh_cloud_project_network_privates" {
    defaults = { networks = [{ id = "pn-9", name = "other", vlan_id = 7, status = "ACTIVE", type = "private", regions = [] }] }
  }
  mock_resource "ovh_cloud_project_network_private" {
    defaults = { regions_openstack_ids = { SBG5 = "regional-id" } }
  }
  mock_resource "ovh_cloud_floating_ip" {
    defaults = {
      id            = "192.0.2.10"
      current_state = { id = "openstack-ip", ip = "192.0.2.10", description = "", status = "ACTIVE", associated_resource = null, location = null, network = null }
    }
  }
}

variables {
  deployment_id       = "d1"
  cloud_account       = "prod"
  requester_unique_id = "r1"
  region              = "SBG5"
  project_id          = "project"
}

run "refuses_an_unknown_flavor" {
  command = plan
  variables {
    compute_flavor = "x9"
  }
  expect_failures = [terraform_data.checks]
}

run "refuses_a_vlan_and_a_gateway_that_cannot_be" {
  command = plan
  variables {
    vlan_id       = 9000
    gateway_model = "huge"
  }
  expect_failures = [var.vlan_id, var.gateway_model]
}

run "refuses_an_unknown_image" {
  command = plan
  variables {
    image = "Plan 9"
  }
  expect_failures = [terraform_data.checks]
}

run "refuses_more_cpus_than_the_flavor_has" {
  command = plan
  variables {
    compute_cpus = 3
  }
  expect_failures = [terraform_data.checks]
}

run "refuses_more_instances_than_the_quota" {
  command = plan
  variables {
    compute_node_count = 5
  }
  expect_failures = [terraform_data.checks]
}

run "refuses_a_vlan_that_is_held" {
  command = plan
  variables {
    vlan_id = 7
  }
  expect_failures = [terraform_data.checks]
}

run "plans_the_contract" {
  command = plan
  assert {
    condition     = one(one(ovh_cloud_project_instance.head.network).private).ip == "192.168.100.50" && one(one(ovh_cloud_project_instance.compute["simpl-compute-2"].network).private).ip == "192.168.100.61"
    error_message = "The head takes host 50, and compute nodes host 60 onward."
  }
  assert {
    condition     = alltrue([for node in concat([ovh_cloud_project_instance.head], values(ovh_cloud_project_instance.compute)) : !one(node.network).public && node.billing_period == "hourly" && strcontains(node.name, "d1")])
    error_message = "Every node is private, billed by the hour, and named after the deployment."
  }
  assert {
    condition     = one(one(one(ovh_cloud_project_instance.head.network).private).floating_ip).id == "openstack-ip" && output.head_node_ip == "192.0.2.10"
    error_message = "The head is given the floating IP by its OpenStack id, and published by its address."
  }
  assert {
    condition     = ovh_cloud_project_gateway.cluster.network_id == "regional-id"
    error_message = "The gateway needs the network's regional id."
  }
  assert {
    condition     = output.credentials_ref == "secret/ovh/prod/r1/simpl_user"
    error_message = "The Vault path is the contract's."
  }
}

# There is no head to log in to, so each apply stops short of the SSH step.
run "applies" {
  plan_options {
    target = [ovh_cloud_project_instance.head, ovh_cloud_project_instance.compute]
  }
}

run "renews_and_shrinks_after_the_image_is_republished_and_the_quota_used_up" {
  plan_options {
    target = [ovh_cloud_project_instance.head, ovh_cloud_project_instance.compute]
  }
  variables {
    credentials_version = "2"
    compute_node_count  = 1
    gateway_model       = "m"
  }
  override_data {
    target = data.ovh_cloud_project_images.region
    values = { images = [
      { id = "image-2", name = "Ubuntu 24.04", creation_date = "2026-01-01T00:00:00Z", flavor_type = "", min_disk = 0, min_ram = 0, plan_code = "", region = "SBG5", size = 3, status = "active", tags = [], type = "linux", user = "ubuntu", visibility = "public" },
    ] }
  }
  override_data {
    target = data.ovh_cloud_project_flavors.region
    values = { flavors = [
      { id = "flavor-small", name = "b3-8", os_type = "linux", vcpus = 2, quota = 0, available = true, ram = 8, disk = 50, region = "SBG5", type = "ovh.ssd", inbound_bandwidth = 1, outbound_bandwidth = 1, capabilities = [], plan_codes = { hourly = "h", monthly = "m" } },
    ] }
  }
  assert {
    condition     = one(ovh_cloud_project_instance.head.boot_from).image_id == "image-1" && length(ovh_cloud_project_instance.compute) == 1
    error_message = "The image stays pinned."
  }
}
