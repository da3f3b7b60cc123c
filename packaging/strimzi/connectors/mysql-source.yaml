apiVersion: kafka.strimzi.io/v1
kind: KafkaConnector
metadata:
  name: mysql-source
  labels:
    strimzi.io/cluster: lakeferry
spec:
  class: io.lakeferry.source.mysql.MySqlSourceConnector
  tasksMax: 2
  autoRestart:
    enabled: true
  config:
    topic.prefix: shop
    value.converter: org.apache.kafka.connect.converters.ByteArrayConverter
    database.hostname: mysql
    database.port: 3306
    database.ssl.truststore: /mnt/secrets/database-trust.p12
    database.ssl.truststore.password: ${dir:/mnt/secrets:database-trust-password}
    database.user: ferry
    database.password: ${dir:/mnt/secrets:mysql-password}
    table.include.list: shop\..*
    schema.history.internal.kafka.bootstrap.servers: my-cluster-kafka-bootstrap:9092
    topic.creation.default.partitions: 1
    topic.creation.default.replication.factor: -1
    topic.creation.default.cleanup.policy: delete
    topic.creation.default.retention.ms: 604800000
