# What only OpenTofu has.

variable "zones" {
  default = ["a", "b"]
}

locals {
  zones = toset(var.zones)
}

provider "random" {
  alias    = "zone"
  for_each = local.zones
}

resource "random_pet" "net_zone" {
  for_each = { for zone in var.zones : zone => zone }
  provider = random.zone[each.key]
}

resource "random_pet" "net_on" {
  lifecycle {
    enabled = true
  }
}

resource "random_pet" "net_off" {
  lifecycle {
    enabled = false
  }
}

resource "random_pet" "app_zone" {
  for_each = random_pet.net_zone
  provider = random.zone[each.key]
  keepers  = { zone = each.value.id, on = random_pet.net_on.id, off = try(random_pet.net_off.id, "off") }
}

# Some releases refuse `apply -refresh-only` in a root that has one of these.
ephemeral "random_password" "app_login" {
  length = length(random_pet.net_on.id)
}
