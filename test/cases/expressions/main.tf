# Values that reach their readers in roundabout ways.

variable "which" {
  default = "b"
}

resource "random_pet" "net_one" {}

resource "random_id" "net_list" {
  count       = 2
  byte_length = 2
}

resource "random_id" "net_map" {
  for_each    = toset(["a", "b", "it's $(touch INJECTED)", "back\\slash `touch INJECTED`", "$${x} %%{y}"])
  byte_length = 2
}

resource "terraform_data" "net_big" {
  input = { big = 9007199254740993, fine = 0.12345678901234567890123, set = toset(["b", "a"]) }
}

resource "random_pet" "db_one" {
  keepers = { net = random_pet.net_one.id }
}

resource "random_id" "db_list" {
  count       = 1
  byte_length = 2
}

locals {
  alias = random_pet.net_one
  both  = { net = random_pet.net_one, db = random_id.db_list[0] }
  flat  = { first = random_id.net_list[0].hex, second = random_pet.db_one.id, third = 3 }

  tree = {
    # KEEP: the comment of a field.
    net = { one = random_pet.net_one.id, maps = random_id.net_map }

    db = {
      one = random_pet.db_one.id # KEEP: a trailing one.
    }

    text = <<-EOT
      ${random_id.db_list[0].hex}
    EOT
  }
}

resource "terraform_data" "net_reader" {
  input = [local.tree.net.one, local.flat.first, length(local.tree.net)]
}

resource "terraform_data" "db_reader" {
  input = [local.tree["db"].one, lookup(local.flat, "third", 0), local.alias.id]
}

resource "terraform_data" "app_text" {
  input = "%{for key, one in local.tree.net.maps}${key}=${one.hex};%{endfor}%{if random_pet.net_one.length > 1}long%{endif}"
}

resource "terraform_data" "app_functions" {
  input = {
    wrapped = random_pet.net_one[*].id
    element = element(random_id.net_list, 3).dec
    joined  = concat(random_id.net_list, random_id.db_list)[*].b64_url
    keys    = keys(random_id.net_map)
    picked  = random_id.net_map[var.which].b64_std
    looked  = lookup(random_id.net_map, "a", null).hex
    either  = (var.which == "b" ? random_id.net_list[0] : random_id.db_list[0]).hex
    legacy  = random_id.net_list.*.hex[1]
    prefix  = resource.random_pet.net_one.id
    mixed   = [for one in values(local.both) : try(one.hex, one.id)]
    grouped = { for one in random_id.net_list : "all" => one... }["all"][1].hex
    numbers = terraform_data.net_big.input
    encoded = provider::terraform::encode_expr(-random_pet.net_one.length + 1)

    (random_pet.db_one.id) = "a computed key"

    spaced = (
      random_pet # KEEP: inside a reference.
      .db_one.id
    )
  }

  depends_on = [
    # KEEP: why the network comes first.
    terraform_data.net_reader,
    terraform_data.app_text, # KEEP: this one stays.
    terraform_data.db_reader,
  ]
}

resource "tls_private_key" "mon_key" {
  algorithm = "ED25519"
}

resource "tls_cert_request" "mon_request" {
  private_key_pem = tls_private_key.mon_key.private_key_pem

  dynamic "subject" {
    for_each = slice(random_id.net_list, 0, 1)
    content {
      common_name = subject.value.hex
    }
  }
}

resource "terraform_data" "mon_each" {
  for_each = var.which == "b" ? random_id.net_map : {}
  input    = "${each.value.dec} ${trimspace(local.tree.text)}"
}

terraform {
  required_providers {
    terraform = {
      source = "terraform.io/builtin/terraform"
    }
  }
}
