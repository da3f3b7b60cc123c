apiVersion: kafka.strimzi.io/v1
kind: KafkaConnector
metadata:
  name: hudi-sink
  labels:
    strimzi.io/cluster: lakeferry
spec:
  class: io.lakeferry.sink.hudi.HudiSinkConnector
  tasksMax: 2
  autoRestart:
    enabled: true
  config:
    topics.regex: shop\.pages\..*
    value.converter: org.apache.kafka.connect.converters.ByteArrayConverter
    hudi.base.path: s3a://lake/hudi
    hudi.hadoop.fs.s3a.endpoint.region: us-east-1
    hudi.hadoop.fs.s3a.access.key: ${dir:/mnt/secrets:s3-access-key}
    hudi.hadoop.fs.s3a.secret.key: ${dir:/mnt/secrets:s3-secret-key}
    work.dir: /mnt/work
    # For each task. Both together stay below the volume's limit, at which the pod would be evicted.
    work.dir.max.mb: 20000
    consumer.override.metadata.max.age.ms: 5000
    consumer.override.partition.assignment.strategy: org.apache.kafka.clients.consumer.CooperativeStickyAssignor
