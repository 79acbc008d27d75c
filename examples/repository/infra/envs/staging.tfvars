environment = "staging"
cidr        = "10.1.0.0/16"
servers     = 2
