# What the head shelves and unshelves its elastic nodes with. OVH's policies know nothing narrower than a project, so
# it is cut down by its actions: it can make, delete or open nothing.

locals {
  credential_count = module.design.power.is_elastic ? 1 : 0

  # An identity is urn:v1:PLATE:identity:..., where the plate is eu, ca or us.
  plates = [for client in ovh_me_api_oauth2_client.head : split(":", client.identity)[2]]

  switch_credentials = [
    for index, policy in ovh_iam_policy.head : jsonencode({
      client_id     = ovh_me_api_oauth2_client.head[index].client_id
      client_secret = ovh_me_api_oauth2_client.head[index].client_secret
      plate         = local.plates[index]
      project       = local.project
      policy        = policy.id
    })
  ]
}

# The admin can read the credential, so it is renewed with the admin's key.
resource "terraform_data" "credential_version" {
  count = local.credential_count

  input = var.key_versions.admin_key
}

resource "ovh_me_api_oauth2_client" "head" {
  count = local.credential_count

  name        = "hpc-${var.deployment_id}"
  description = "The head of an HPC cluster switches its nodes with this."
  flow        = "CLIENT_CREDENTIALS"

  lifecycle {
    # The old one goes only once the head no longer needs it.
    create_before_destroy = true
    replace_triggered_by  = [terraform_data.credential_version[count.index]]
  }
}

resource "ovh_iam_policy" "head" {
  count = local.credential_count

  name       = "hpc-${var.deployment_id}-${substr(sha256(ovh_me_api_oauth2_client.head[0].client_id), 0, 8)}"
  identities = [ovh_me_api_oauth2_client.head[0].identity]
  resources  = ["urn:v1:${local.plates[0]}:resource:publicCloudProject:${local.project}"]
  allow      = formatlist("publicCloudProject:apiovh:instance/%s", ["get", "shelve", "unshelve"])

  lifecycle {
    create_before_destroy = true
    replace_triggered_by  = [ovh_me_api_oauth2_client.head[count.index].id]
  }
}
