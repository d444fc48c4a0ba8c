disable:
  license-header: The module ships inside hpcdeck, and has no licence of its own.
  metadata: metadata.yaml names Google services and blueprint wiring, and this module has neither.
  readme: docs/module.md describes every provider's module in one place.
  structure: Its resources are in files named for their jobs, such as credentials.tf and nodes.tf.
