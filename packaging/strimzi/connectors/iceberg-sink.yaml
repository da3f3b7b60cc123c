apiVersion: kafka.strimzi.io/v1
kind: KafkaConnector
metadata:
  name: iceberg-sink
  labels:
    strimzi.io/cluster: lakeferry
spec:
  class: io.lakeferry.sink.iceberg.IcebergSinkConnector
  tasksMax: 2
  autoRestart:
    enabled: true
  config:
    topics.regex: shop\.pages\..*
    value.converter: org.apache.kafka.connect.converters.ByteArrayConverter
    iceberg.catalog.type: rest
    iceberg.catalog.uri: http://catalog:8181
    iceberg.catalog.client.region: us-east-1
    iceberg.catalog.s3.access-key-id: ${dir:/mnt/secrets:s3-access-key}
    iceberg.catalog.s3.secret-access-key: ${dir:/mnt/secrets:s3-secret-key}
    work.dir: /mnt/work
    # For each task. Both together stay below the volume's limit, at which the pod would be evicted.
    work.dir.max.mb: 20000
    consumer.override.metadata.max.age.ms: 5000
    consumer.override.partition.assignment.strategy: org.apache.kafka.clients.consumer.CooperativeStickyAssignor
