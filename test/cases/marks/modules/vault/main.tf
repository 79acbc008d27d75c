variable "token" {
  type = string
}

resource "random_password" "this" {
  length = 12
}

output "declared" {
  value     = { user = "admin", password = random_password.this.result }
  sensitive = true
}

output "implied" {
  value = "Bearer ${var.token}"
}

output "partly" {
  value = merge({ user = "admin" }, { passwords = [for n in [1, 2] : "${n}${random_password.this.result}"] })
}

output "nothing" {
  value = one([])
}
