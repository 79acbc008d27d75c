variable "text" {}

resource "local_file" "this" {
  filename = "${path.module}/written.txt"
  content  = var.text
}
