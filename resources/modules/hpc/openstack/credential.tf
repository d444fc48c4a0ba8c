# What the head shelves and unshelves its nodes with. It may list the project's instances, and act on this cluster's
# compute nodes alone. Its rules cannot change, so other nodes mean another credential.

locals {
  credential_count = module.design.power.is_elastic ? 1 : 0

  endpoints = {
    for service in data.openstack_identity_auth_scope_v3.runner.service_catalog : service.type => concat(
      [for endpoint in service.endpoints : endpoint.url if endpoint.interface == "public" && endpoint.region_id == var.region],
      [for endpoint in service.endpoints : endpoint.url if endpoint.interface == "public"],
    )...
  }

  switch_credential = join("", [
    for credential in openstack_identity_application_credential_v3.head : jsonencode({
      id          = credential.id
      secret      = credential.secret
      identity    = flatten(local.endpoints.identity)[0]
      compute     = flatten(local.endpoints.compute)[0]
      certificate = var.ca_certificate
    })
  ])
}

# The admin can read the credential, so it is renewed with the admin's key.
resource "terraform_data" "credential_version" {
  count = local.credential_count

  input = var.key_versions.admin_key
}

# It is revoked before the new one is made. create_before_destroy would spread to the instances, whose ports are in use.
resource "openstack_identity_application_credential_v3" "head" {
  count = local.credential_count

  region      = var.region
  name        = "hpc-${var.deployment_id}"
  description = "The head of an HPC cluster switches its nodes with this."

  access_rules {
    service = "compute"
    method  = "GET"
    path    = "/**/servers/detail"
  }

  dynamic "access_rules" {
    for_each = local.compute_instance_ids

    content {
      service = "compute"
      method  = "POST"
      path    = "/**/servers/${access_rules.value}/action"
    }
  }

  lifecycle {
    replace_triggered_by = [terraform_data.credential_version[count.index]]
  }
}
