resource "terraform_data" "this" {
  input = [file("${path.module}/own.txt"), file("${path.root}/policies/read.json")]
}
