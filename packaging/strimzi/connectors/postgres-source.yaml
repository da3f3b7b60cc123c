apiVersion: kafka.strimzi.io/v1
kind: KafkaConnector
metadata:
  name: postgres-source
  labels:
    strimzi.io/cluster: lakeferry
spec:
  class: io.lakeferry.source.postgres.PostgresSourceConnector
  tasksMax: 2
  autoRestart:
    enabled: true
  config:
    topic.prefix: shop
    value.converter: org.apache.kafka.connect.converters.ByteArrayConverter
    database.hostname: postgres
    database.port: 5432
    database.sslrootcert: /mnt/secrets/database-ca.crt
    database.user: ferry
    database.password: ${dir:/mnt/secrets:postgres-password}
    database.dbname: shop
    table.include.list: public\..*
    topic.creation.default.partitions: 1
    topic.creation.default.replication.factor: -1
    topic.creation.default.cleanup.policy: delete
    topic.creation.default.retention.ms: 604800000
