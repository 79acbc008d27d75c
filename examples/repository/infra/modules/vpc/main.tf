variable "name" {
  type = string
}

variable "cidr" {
  type = string
}

resource "terraform_data" "vpc" {
  input = { name = var.name, cidr = var.cidr }
}

resource "terraform_data" "subnet" {
  count = 2

  input = { vpc = terraform_data.vpc.id, cidr = cidrsubnet(var.cidr, 8, count.index) }
}

output "cidr" {
  value = terraform_data.vpc.output.cidr
}

output "subnet_ids" {
  value = terraform_data.subnet[*].id
}
