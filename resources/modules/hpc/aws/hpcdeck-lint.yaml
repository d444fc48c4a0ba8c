disable:
  license-header: The module ships inside hpcdeck, and has no licence of its own.
  metadata: metadata.yaml names Google services and blueprint wiring, and this module has neither.
  readme: docs/module.md describes every provider's module in one place.
  no-default: The hpc contract lets project_id come from the account's environment.
  labels: Each resource has the deployment's id as a tag instead.
