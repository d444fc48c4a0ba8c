# The head's role. It may start and stop the instances that are tagged as this cluster's nodes, and change no tag.
# AWS renews its keys by itself, and only root on the head can fetch them.

locals {
  switch_credential = module.design.power.is_elastic ? jsonencode({
    region   = var.region
    endpoint = "https://ec2.${var.region}.${data.aws_partition.runner.dns_suffix}/"
  }) : ""
}

resource "aws_iam_role" "head" {
  name                  = var.deployment_id
  path                  = "/hpc/"
  force_detach_policies = true
  tags                  = local.tags

  assume_role_policy = jsonencode({
    Version   = "2012-10-17"
    Statement = [{ Effect = "Allow", Action = "sts:AssumeRole", Principal = { Service = "ec2.amazonaws.com" } }]
  })

  depends_on = [terraform_data.checks]
}

resource "aws_iam_role_policy" "head" {
  name = "switch-nodes"
  role = aws_iam_role.head.id

  policy = jsonencode({
    Version = "2012-10-17"
    Statement = [
      {
        Effect    = "Allow"
        Action    = ["ec2:StartInstances", "ec2:StopInstances", "ec2:GetConsoleOutput"]
        Resource  = "arn:${data.aws_partition.runner.partition}:ec2:${var.region}:${data.aws_caller_identity.runner.account_id}:instance/*"
        Condition = { StringEquals = { "aws:ResourceTag/hpc-node-of" = var.deployment_id } }
      },
      { Effect = "Allow", Action = "ec2:DescribeInstances", Resource = "*" },
      # For an account that encrypts its disks with a key of its own.
      { Effect = "Allow", Action = "kms:CreateGrant", Resource = "*", Condition = { Bool = { "kms:GrantIsForAWSResource" = "true" } } },
    ]
  })
}

# Its name is its id, which must differ from the role's.
resource "aws_iam_instance_profile" "head" {
  name = "${var.deployment_id}-head"
  path = "/hpc/"
  role = aws_iam_role.head.name
  tags = local.tags
}
