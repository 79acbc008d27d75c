const finding = (severity: string, code: string, where: string, ...details: string[]) => ({
  severity,
  code,
  where,
  details,
});
const READS_TOPIC = 'reads aws_sns_topic.events (gone)';

/** All that must be found for test/fixtures/drift/main.tf, live and from the kept plans. */
export const DRIFT_ON_MOTO = [
  finding('critical', 'drift-changed', 'aws_security_group.web', 'ingress (1 added, 0 removed)'),
  finding('high', 'drift-dependent', 'terraform_data.subscriber', READS_TOPIC, 'id', 'triggers_replace'),
  finding(
    'high',
    'drift-gone',
    'aws_sns_topic.events',
    'dependant: aws_ssm_parameter.topic',
    'dependant: terraform_data.subscriber',
  ),
  finding('medium', 'drift-changed', 'aws_ssm_parameter.token', 'value (sensitive)', 'version'),
  finding('medium', 'drift-dependent', 'aws_ssm_parameter.topic', READS_TOPIC, 'value (sensitive)', 'version'),
  finding('medium', 'pending-change', 'terraform_data.release', 'input', 'output'),
  finding('info', 'drift-noise', 'aws_autoscaling_group.app', 'lifecycle { ignore_changes = [desired_capacity] }'),
];
