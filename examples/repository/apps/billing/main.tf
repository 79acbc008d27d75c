# Another team's root, which reads two of the monolith's outputs.

variable "environment" {
  type    = string
  default = "prod"
}

data "terraform_remote_state" "infra" {
  backend = "local"
  config  = { path = "../../states/${var.environment}/terraform.tfstate" }
}

resource "terraform_data" "export_job" {
  input = {
    allowed  = data.terraform_remote_state.infra.outputs.cidr
    database = data.terraform_remote_state.infra.outputs.database_id
  }
}
