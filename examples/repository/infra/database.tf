resource "terraform_data" "database" {
  input = { name = "shop-${var.environment}", subnets = module.vpc.subnet_ids }
}

resource "terraform_data" "database_replica" {
  count = var.environment == "prod" ? 1 : 0

  input = { source = terraform_data.database.id }
}

output "database_id" {
  value = terraform_data.database.id
}
