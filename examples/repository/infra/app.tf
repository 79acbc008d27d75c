resource "terraform_data" "app_server" {
  count = var.servers

  input = {
    subnet   = element(module.vpc.subnet_ids, count.index)
    database = terraform_data.database.id
  }
}
