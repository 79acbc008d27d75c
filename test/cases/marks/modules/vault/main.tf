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

resource "random_password" "off" {
  count  = 0
  length = 12
}

locals {
  logins = [for name in ["a", "b"] : { name = name, password = random_password.this.result }]
}

output "off" {
  value = try(random_password.off[0].result, "none")
}

output "reshaped" {
  value = {
    flat     = flatten([local.logins, local.logins])
    zipped   = zipmap(local.logins[*].name, local.logins)
    sliced   = slice(local.logins, 0, 1)
    reversed = reverse(local.logins)
    merged   = merge([for login in local.logins : { (login.name) = login }]...)
    only     = one(slice(local.logins, 0, 1))
    first    = coalescelist(local.logins, [])
  }
}
