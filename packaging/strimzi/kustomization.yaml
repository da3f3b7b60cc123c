apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
  - ../monitoring
  - connect.yaml
  # Keep one source and one sink, or give each pair a topic.prefix of its own.
  - connectors/postgres-source.yaml
  # - connectors/mysql-source.yaml
  # - connectors/mongodb-source.yaml
  - connectors/iceberg-sink.yaml
  # - connectors/hudi-sink.yaml
