title: A database on RDS
cloud: AWS
about: Turning on encryption looks like one flag. It replaces the database, and its data with it.
config: { "aws:region": eu-west-1 }
program: |
  name: orders-db
  runtime: yaml

  resources:
    password:
      type: random:RandomPassword
      properties:
        length: 24
        special: false

    firewall:
      type: aws:ec2:SecurityGroup
      properties:
        ingress:
          - protocol: tcp
            fromPort: 5432
            toPort: 5432
            cidrBlocks: [10.0.0.0/16]

    database:
      type: aws:rds:Instance
      properties:
        engine: postgres
        instanceClass: db.t4g.micro
        allocatedStorage: 20
        storageEncrypted: false
        username: orders
        password: ${password.result}
        vpcSecurityGroupIds:
          - ${firewall.id}
        skipFinalSnapshot: true

    address:
      type: aws:ssm:Parameter
      properties:
        type: String
        insecureValue: ${database.address}

    cpu-alarm:
      type: aws:cloudwatch:MetricAlarm
      properties:
        namespace: AWS/RDS
        metricName: CPUUtilization
        dimensions:
          DBInstanceIdentifier: ${database.identifier}
        statistic: Average
        period: 300
        evaluationPeriods: 3
        comparisonOperator: GreaterThanThreshold
        threshold: 80

  outputs:
    endpoint: ${database.endpoint}
edits:
  - { find: "storageEncrypted: false", replace: "storageEncrypted: true # was false" }
