# Every name that statesplit would choose is taken.

resource "random_pet" "net_vpc" {}

resource "random_password" "net_keys" {
  count  = 1
  length = 12
}

output "random_pet_net_vpc_id" {
  value = "not the id"
}

output "late" {
  value      = "constant"
  depends_on = [random_pet.net_vpc, terraform_data.app_api]
}

output "looped" {
  value = [for module in [1] : random_pet.net_vpc.id]
}
