# A monolith to try the whole migration on. Every resource is a terraform_data, which is built into the
# engine: it needs no cloud and no download. Their names are all that tells what they stand for.

variable "environment" {
  type    = string
  default = "demo"
}

locals {
  name  = "starter-${var.environment}"
  zones = ["a", "b"]
}

resource "terraform_data" "vpc" {
  input = { name = local.name, cidr = "10.0.0.0/16" }
}

resource "terraform_data" "subnet" {
  count = length(local.zones)

  input = {
    vpc  = terraform_data.vpc.id
    zone = local.zones[count.index]
  }
}

resource "terraform_data" "database" {
  input = { name = local.name, subnets = terraform_data.subnet[*].id }
}

resource "terraform_data" "database_backup" {
  input = { source = terraform_data.database.id, days = 7 }
}

resource "terraform_data" "app_server" {
  for_each = toset(["api", "storefront"])

  input = {
    name     = "${local.name}-${each.key}"
    subnet   = terraform_data.subnet[0].id
    database = terraform_data.database.id
  }
}

resource "terraform_data" "alarm" {
  for_each = terraform_data.app_server

  input = { server = each.value.id, cpu_above = 85 }
}

output "vpc_id" {
  value = terraform_data.vpc.id
}
