#!/usr/bin/env bash
# Starts a Connect worker. CONNECT_GROUP_ID sets group.id, and so on; __ stands for _ and ___ for -.
set -euo pipefail

home=${LAKEFERRY_HOME:-/opt/lakeferry}
: "${CONNECT_BOOTSTRAP_SERVERS:?must name the Kafka brokers, as host:port}"

export CONNECT_GROUP_ID=${CONNECT_GROUP_ID:-lakeferry}
export CONNECT_CONFIG_STORAGE_TOPIC=${CONNECT_CONFIG_STORAGE_TOPIC:-$CONNECT_GROUP_ID-configs}
export CONNECT_OFFSET_STORAGE_TOPIC=${CONNECT_OFFSET_STORAGE_TOPIC:-$CONNECT_GROUP_ID-offsets}
export CONNECT_STATUS_STORAGE_TOPIC=${CONNECT_STATUS_STORAGE_TOPIC:-$CONNECT_GROUP_ID-status}
export CONNECT_KEY_CONVERTER=${CONNECT_KEY_CONVERTER:-org.apache.kafka.connect.json.JsonConverter}
export CONNECT_VALUE_CONVERTER=${CONNECT_VALUE_CONVERTER:-org.apache.kafka.connect.json.JsonConverter}
export CONNECT_PLUGIN_PATH=${CONNECT_PLUGIN_PATH:-$home/plugins}

properties=$(mktemp)
for variable in "${!CONNECT_@}"; do
  name=${variable#CONNECT_}
  name=${name//___/-}
  name=${name//_/.}
  name=${name//../_}
  value=${!variable}
  value=${value//\\/\\\\}
  printf '%s=%s\n' "${name,,}" "${value//$'\n'/\\n}"
done >"$properties"

if [ -n "${JMX_EXPORTER_PORT:-}" ]; then
  export KAFKA_OPTS="${KAFKA_OPTS:-} -javaagent:$home/jmx-exporter.jar=$JMX_EXPORTER_PORT:$home/jmx-exporter.yml"
fi

exec "${KAFKA_HOME:-/opt/kafka}/bin/connect-distributed.sh" "$properties"
