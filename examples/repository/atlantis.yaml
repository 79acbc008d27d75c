version: 3
projects:
  - name: infra-dev
    dir: infra
    workflow: dev

  - name: infra-staging
    dir: infra
    workflow: staging

  # Production comes last, and needs an approval.
  - name: infra-prod
    dir: infra
    workflow: prod
    apply_requirements: [approved]
    execution_order_group: 1

  - name: billing
    dir: apps/billing
    execution_order_group: 2

workflows:
  dev:
    plan:
      steps:
        - init:
            extra_args: [-reconfigure, -backend-config=envs/dev.local.tfbackend]
        - plan:
            extra_args: [-var-file=envs/dev.tfvars]
  staging:
    plan:
      steps:
        - init:
            extra_args: [-reconfigure, -backend-config=envs/staging.local.tfbackend]
        - plan:
            extra_args: [-var-file=envs/staging.tfvars]
  prod:
    plan:
      steps:
        - init:
            extra_args: [-reconfigure, -backend-config=envs/prod.local.tfbackend]
        - plan:
            extra_args: [-var-file=envs/prod.tfvars]
