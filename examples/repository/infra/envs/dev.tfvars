environment = "dev"
cidr        = "10.0.0.0/16"
servers     = 1
