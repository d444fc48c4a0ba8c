locals {
  # The module gives a password file only to the services that it calls global. Without a domain they are internal.
  visibility = local.hpcdeck_is_private && !local.enable_htpasswd ? "local" : "global"

  # enable_roxie starts the first Roxie, unless one is turned on already.
  roxie_config = [
    for index, roxie in local.roxie_name_update : merge(
      { for key in setsubtract(keys(roxie), local.roxie_config_excludes) : key => roxie[key] },
      { disabled = roxie.disabled && !(var.enable_roxie && index == 0 && length(local.enabled_roxie_configs) == 0) },
    )
  ]
}

module "certificates" {
  internal_domain = local.hpcdeck_domain
}

resource "helm_release" "hpcc" {
  values = concat(
    [yamlencode(local.helm_chart_values)],
    local.hpcdeck_is_private ? [yamlencode({ certificates = { issuers = local.hpcdeck_private_issuers } })] : [],
    [for name in var.helm_chart_files_overrides : file(name)],
    var.helm_chart_strings_overrides,
  )
}

# The module puts the storage key here too, where anyone who can list storage classes reads it.
resource "kubernetes_storage_class" "premium_zrs_file_share_storage_class" {
  parameters = {
    location       = var.location
    resourceGroup  = var.resource_group_name
    skuName        = "Premium_ZRS"
    storageAccount = azurerm_storage_account.azurefiles_admin_services[0].name
  }
}

# It names the storage accounts. An import does not bring back how it was drawn.
resource "random_string" "random" {
  lifecycle {
    ignore_changes = all
  }
}
