ENV ?= dev

plan:
	terraform -chdir=infra init -reconfigure -backend-config=envs/$(ENV).local.tfbackend
	terraform -chdir=infra plan -var-file=envs/$(ENV).tfvars
