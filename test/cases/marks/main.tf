# A mark that is lost, gained or made coarser plans an update, and a null output is not stored at all.

variable "token" {
  sensitive = true
}

resource "random_password" "net_one" {
  length = 12
}

resource "random_password" "net_many" {
  count  = 2
  length = 12
}

resource "terraform_data" "net_mixed" {
  input = {
    host  = "db.internal"
    token = var.token
    list  = tolist(["plain", var.token])
    tuple = [1, var.token]
    map   = tomap({ open = "x", shut = var.token })
  }
}

resource "null_resource" "net_some" {
  for_each = toset(["open", "shut"])
  triggers = { value = { open = "x", shut = var.token }[each.key] }
}

resource "random_pet" "net_plain" {}

module "net_vault" {
  source = "./modules/vault"
  token  = var.token
}

module "net_vaults" {
  source   = "./modules/vault"
  for_each = toset(["a", "b"])
  token    = "not secret"
}

resource "terraform_data" "db_whole" {
  input = random_password.net_one
}

resource "terraform_data" "db_wholes" {
  input = random_password.net_many
}

resource "terraform_data" "db_nested" {
  input = terraform_data.net_mixed.input
}

resource "terraform_data" "db_unmarked" {
  input = terraform_data.net_mixed.output.host
}

resource "terraform_data" "db_some" {
  input = { for key, one in null_resource.net_some : key => one.triggers }
}

resource "terraform_data" "app_nulls" {
  input = [random_pet.net_plain.prefix, random_pet.net_plain.keepers, module.net_vault.nothing]
}

resource "terraform_data" "app_outputs" {
  input = {
    declared = module.net_vault.declared
    implied  = module.net_vault.implied
    partly   = module.net_vault.partly
    reshaped = module.net_vault.reshaped
    uneven   = module.net_vault.uneven
    chosen   = module.net_vault.chosen
    off      = module.net_vault.off
    missing  = try(module.net_vault.no_such_output, "fallback")
  }
}

resource "terraform_data" "app_modules" {
  input = module.net_vaults
}

resource "terraform_data" "mon_public" {
  input = [random_password.net_many[*].length, terraform_data.db_nested.input.host, nonsensitive(sha1(random_password.net_one.result))]
}
