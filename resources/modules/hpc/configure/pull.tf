# The keys by which a node that has slept and the head know each other. No renewal changes them.

resource "tls_private_key" "pull" {
  for_each  = toset(var.power.is_elastic ? ["head", "compute"] : [])
  algorithm = "ED25519"
}

resource "tls_self_signed_cert" "pull" {
  for_each = tls_private_key.pull

  private_key_pem       = each.value.private_key_pem
  validity_period_hours = 100 * 365 * 24
  is_ca_certificate     = true
  allowed_uses          = ["cert_signing", "digital_signature", "server_auth", "client_auth"]

  subject {
    common_name = each.key
  }
}

locals {
  # For each role, its own key and certificate, and the certificate of the other.
  pull_keys = {
    for role, other in { head = "compute", compute = "head" } : role => var.power.is_elastic ? {
      "own.pem"               = "${tls_private_key.pull[role].private_key_pem}${tls_self_signed_cert.pull[role].cert_pem}"
      "peer.pem"              = tls_self_signed_cert.pull[other].cert_pem
    } : tomap({})
  }
}
