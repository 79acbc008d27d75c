module "vpc" {
  source = "./modules/vpc"

  name = "shop-${var.environment}"
  cidr = var.cidr
}

output "cidr" {
  value = module.vpc.cidr
}
