# One public subnet, in which only the head has a public address. It is the other nodes' way out: see provider.sh.

locals {
  vpc_id     = coalesce(var.vpc_id, one(aws_vpc.cluster[*].id))
  gateway_id = one(concat(aws_internet_gateway.cluster[*].id, data.aws_internet_gateway.given[*].id))
}

resource "aws_vpc" "cluster" {
  count = var.vpc_id == null ? 1 : 0

  region               = var.region
  cidr_block           = var.cluster_cidr
  enable_dns_hostnames = true
  tags                 = merge(local.tags, { Name = local.name })

  depends_on = [terraform_data.checks]
}

resource "aws_internet_gateway" "cluster" {
  count = var.vpc_id == null ? 1 : 0

  region = var.region
  vpc_id = local.vpc_id
  tags   = merge(local.tags, { Name = local.name })
}

data "aws_internet_gateway" "given" {
  count = var.vpc_id == null ? 0 : 1

  region = var.region

  filter {
    name   = "attachment.vpc-id"
    values = [var.vpc_id]
  }
}

resource "aws_subnet" "cluster" {
  region            = var.region
  vpc_id            = local.vpc_id
  cidr_block        = var.cluster_cidr
  availability_zone = local.zone
  tags              = merge(local.tags, { Name = local.name })

  depends_on = [terraform_data.zone_checks]
}

resource "aws_route_table" "cluster" {
  region = var.region
  vpc_id = local.vpc_id
  tags   = merge(local.tags, { Name = local.name })

  route {
    cidr_block = "0.0.0.0/0"
    gateway_id = local.gateway_id
  }

  lifecycle {
    # The operator may add routes to their other networks.
    ignore_changes = [route]
  }
}

resource "aws_route_table_association" "cluster" {
  region         = var.region
  subnet_id      = aws_subnet.cluster.id
  route_table_id = aws_route_table.cluster.id
}

resource "aws_security_group" "cluster" {
  region      = var.region
  vpc_id      = local.vpc_id
  name        = "hpc-${var.deployment_id}"
  description = "The nodes of an HPC cluster reach each other"
  tags        = merge(local.tags, { Name = local.name })

  ingress {
    protocol  = "-1"
    from_port = 0
    to_port   = 0
    self      = true
  }

  egress {
    protocol    = "-1"
    from_port   = 0
    to_port     = 0
    cidr_blocks = ["0.0.0.0/0"]
  }

  depends_on = [terraform_data.checks]
}

resource "aws_security_group" "head" {
  region      = var.region
  vpc_id      = local.vpc_id
  name        = "hpc-${var.deployment_id}-head"
  description = "SSH reaches the head of an HPC cluster"
  tags        = merge(local.tags, { Name = "${local.name}-head" })

  ingress {
    protocol    = "tcp"
    from_port   = local.port
    to_port     = local.port
    cidr_blocks = ["0.0.0.0/0"]
  }

  depends_on = [terraform_data.checks]
}

resource "aws_eip" "head" {
  region   = var.region
  domain   = "vpc"
  instance = aws_instance.head.id
  tags     = merge(local.tags, { Name = local.name })
}
