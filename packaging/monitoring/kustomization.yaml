# The JMX exporter's rules as a ConfigMap, for ../strimzi.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
configMapGenerator:
  - name: lakeferry-metrics
    files:
      - jmx-exporter.yml
generatorOptions:
  # Kustomize would not carry a changed name into a KafkaConnect.
  disableNameSuffixHash: true
