apiVersion: kafka.strimzi.io/v1
kind: KafkaConnector
metadata:
  name: mongodb-source
  labels:
    strimzi.io/cluster: lakeferry
spec:
  class: io.lakeferry.source.mongodb.MongoDbSourceConnector
  tasksMax: 2
  autoRestart:
    enabled: true
  config:
    topic.prefix: shop
    value.converter: org.apache.kafka.connect.converters.ByteArrayConverter
    mongodb.connection.string: ${dir:/mnt/secrets:mongodb-connection-string}
    mongodb.ssl.truststore: /mnt/secrets/database-trust.p12
    mongodb.ssl.truststore.password: ${dir:/mnt/secrets:database-trust-password}
    collection.include.list: shop\..*
    topic.creation.default.partitions: 1
    topic.creation.default.replication.factor: -1
    topic.creation.default.cleanup.policy: delete
    topic.creation.default.retention.ms: 604800000
