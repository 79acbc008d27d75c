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

variable "extra" {
  default = [{ name = "EXTRA", value = "x" }]
}

locals {
  settings = { user = "admin", password = random_password.this.result, host = "db" }
}

output "uneven" {
  value = {
    copied = { for name, value in local.settings : name => upper(value) }
    listed = [for name, value in merge(local.settings, { port = "1" }) : { name = name, value = value }]
    values = values(local.settings)
    joined = concat([{ name = "A", value = "a" }], [{ name = "B", value = random_password.this.result }], distinct(var.extra))
  }
}

variable "on" {
  default = false
}

output "chosen" {
  value = {
    absent  = var.on ? local.settings : {}
    present = var.on ? {} : local.settings
    other   = var.on ? local.settings : { user = "guest" }
    copied  = var.on ? { for name, value in local.settings : name => value } : {}
    merged  = merge({ user = "admin" }, var.on ? { password = random_password.this.result } : {})
    tried   = try({ password = random_password.this.result, id = random_password.off[0].id }, {})
    partial = merge({ token = var.token }, var.on ? { password = random_password.this.result } : {})
    kept    = { for name, value in merge(local.settings, { token = var.token }) : name => value if name != "token" }
    emptied = var.on ? [for login in local.logins : login.password] : []
    filled  = var.on ? [] : [for login in local.logins : login.password]
    maps    = merge(tomap({ user = "admin" }), tomap({ token = var.token }))
    shorter = var.on ? ["a", random_password.this.result] : ["a"]
  }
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
