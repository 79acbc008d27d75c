data "terraform_remote_state" "network" {
  backend = "local"
  config  = { path = "foreign.tfstate" }
}

locals {
  random_password_net_keys = "taken"
}

ephemeral "random_password" "scratch" {
  length = length(random_pet.net_vpc.id)
}

resource "terraform_data" "app_api" {
  input = [random_pet.net_vpc.id, random_password.net_keys[0].result, local.random_password_net_keys, data.terraform_remote_state.network.outputs.name]

  provisioner "local-exec" {
    command     = "true"
    environment = { SCRATCH = ephemeral.random_password.scratch.result }
  }
}

resource "terraform_data" "app_loops" {
  input = [
    [for data in [1] : random_pet.net_vpc.id],
    [for var in [1] : random_pet.net_vpc.id],
    [for local in [1] : random_password.net_keys[0].result],
    abspath(path.module),
  ]
}
