# One code for dev, staging and prod. Every resource is a terraform_data, which is built into the engine: it needs no
# cloud and no download. Their names are all that tells what they stand for.

terraform {
  backend "local" {}
}

variable "environment" {
  type = string
}

variable "cidr" {
  type = string
}

variable "servers" {
  type = number
}
