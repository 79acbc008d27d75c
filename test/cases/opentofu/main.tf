resource "terraform_data" "never_loaded" {}
