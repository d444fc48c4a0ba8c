# What hpcdeck adds to the module.

locals {
  hpcdeck_is_private = var.internal_domain == null
  hpcdeck_domain     = coalesce(var.internal_domain, "${var.namespace.name}.internal")

  # No public authority signs for a name that only this cluster knows.
  hpcdeck_private_issuers = {
    local  = { domain = local.hpcdeck_domain }
    remote = { domain = local.hpcdeck_domain }
    public = { domain = local.hpcdeck_domain, name = "hpcc-public-issuer", kind = "Issuer", spec = { selfSigned = {} } }
  }

  hpcdeck_overrides = [
    for text in concat([for name in var.helm_chart_files_overrides : try(file(name), "")], var.helm_chart_strings_overrides) :
    try(yamldecode(text), null)
  ]
  # Each service that an override defines. Helm puts a list in the place of the module's as a whole.
  hpcdeck_overridden_services = flatten([
    for values in local.hpcdeck_overrides : [
      [for one in try(values.esp[*], []) : { service = try(one.service, {}), has_login = try(one.auth, "none") != "none" }],
      [for one in try(values.dafilesrv[*], []) : { service = try(one.service, {}), has_login = false }],
      [for one in try(values.roxie[*], []) : [for service in try(one.services[*], []) : { service = service, has_login = false }]],
    ]
  ])
  hpcdeck_overrides_are_safe = alltrue(concat(
    [for name in var.helm_chart_files_overrides : startswith(name, "/") && can(file(name))],
    [for values in local.hpcdeck_overrides : !can(values.global.visibilities)],
    [
      for one in local.hpcdeck_overridden_services : anytrue([
        one.has_login,
        try(one.service.visibility, "cluster") == "cluster",
        try(tostring(one.service.annotations["service.beta.kubernetes.io/azure-load-balancer-internal"]), tostring(try(one.service.visibility, "") == "local")) == "true",
        try(length(one.service.loadBalancerSourceRanges) > 0 && !can(regex("/[0-7](,|$)", join(",", one.service.loadBalancerSourceRanges))), false),
      ])
    ],
  ))

  hpcdeck_address = try(data.kubernetes_service.hpcdeck_ecl_watch.status[0].load_balancer[0].ingress[0].ip, null)
}

data "kubernetes_service" "hpcdeck_ecl_watch" {
  metadata {
    name      = var.a_record_name
    namespace = helm_release.hpcc.namespace
  }

  depends_on = [helm_release.hpcc]
}

output "ecl_watch_url" {
  description = "Where ECL Watch is. Without a domain, only the cluster's virtual network reaches it."
  value = try(
    "https://${local.hpcdeck_is_private ? local.hpcdeck_address : "${var.a_record_name}.${local.hpcdeck_domain}"}:${local.servicePort}",
    null,
  )
}

output "ecl_watch_ip" {
  description = "The address of its load balancer, for your DNS."
  value       = local.hpcdeck_address
}
