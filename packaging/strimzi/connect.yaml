apiVersion: kafka.strimzi.io/v1
kind: KafkaConnect
metadata:
  name: lakeferry
  annotations:
    strimzi.io/use-connector-resources: "true"
spec:
  # Built from the Dockerfile beside this file, and pushed to where your cluster can pull it.
  image: lakeferry-strimzi:latest
  replicas: 2
  bootstrapServers: my-cluster-kafka-bootstrap:9092
  groupId: lakeferry
  configStorageTopic: lakeferry-configs
  offsetStorageTopic: lakeferry-offsets
  statusStorageTopic: lakeferry-status
  config:
    config.storage.replication.factor: -1
    offset.storage.replication.factor: -1
    status.storage.replication.factor: -1
    config.providers: dir
    config.providers.dir.class: org.apache.kafka.common.config.provider.DirectoryConfigProvider
    config.providers.dir.param.allowed.paths: /mnt/secrets
  resources:
    requests:
      cpu: "2"
      memory: 4Gi
      ephemeral-storage: 51Gi
    limits:
      memory: 4Gi
  jvmOptions:
    -Xmx: 2560m
    javaSystemProperties:
      # The native libraries of sources and sinks unpack here. Strimzi's /tmp holds 5 MiB.
      - name: java.io.tmpdir
        value: /mnt/tmp
  metricsConfig:
    type: jmxPrometheusExporter
    valueFrom:
      configMapKeyRef:
        name: lakeferry-metrics
        key: jmx-exporter.yml
  template:
    pod:
      volumes:
        - name: lakeferry-secrets
          secret:
            secretName: lakeferry
        - name: lakeferry-tmp
          emptyDir:
            sizeLimit: 1Gi
        - name: lakeferry-work
          emptyDir:
            sizeLimit: 50Gi
    connectContainer:
      volumeMounts:
        - name: lakeferry-secrets
          mountPath: /mnt/secrets
          readOnly: true
        - name: lakeferry-tmp
          mountPath: /mnt/tmp
        - name: lakeferry-work
          mountPath: /mnt/work
