# The keys that the connectors refer to. It is not in the kustomization, so that applying that never overwrites real values.
apiVersion: v1
kind: Secret
metadata:
  name: lakeferry
stringData:
  postgres-password: change-me
  mysql-password: change-me
  mongodb-connection-string: mongodb://ferry:change-me@mongodb:27017/?replicaSet=rs0
  s3-access-key: change-me
  s3-secret-key: change-me
