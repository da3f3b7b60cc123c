# Rules for the Prometheus JMX exporter: Lakeferry's metrics, and the state of Connect's tasks.
# docs/monitoring.md lists the series. To keep rules of your own, put these before them.
lowercaseOutputName: true
includeObjectNames:
  - "io.lakeferry:*"
  - "kafka.connect:type=connector-task-metrics,*"
rules:
  - pattern: 'io\.lakeferry<type=source-task, connector="(.*)", task=(\d+)><>stall_cause: (\w+)'
    name: lakeferry_source_task_stall_cause
    type: GAUGE
    value: 1
    labels: {connector: "$1", task: "$2", cause: "$3"}
  - pattern: 'io\.lakeferry<type=(source|sink)-task, connector="(.*)", task=(\d+)><>(\w+_total):'
    name: lakeferry_$1_task_$4
    type: COUNTER
    labels: {connector: "$2", task: "$3"}
  - pattern: 'io\.lakeferry<type=(source|sink)-task, connector="(.*)", task=(\d+)><>(\w+):'
    name: lakeferry_$1_task_$4
    type: GAUGE
    labels: {connector: "$2", task: "$3"}

  - pattern: 'io\.lakeferry<type=source-table, connector="(.*)", task=(\d+), schema="(.*)", table="(.*)"><>phase: (\w+)'
    name: lakeferry_source_table_phase
    type: GAUGE
    value: 1
    labels: {connector: "$1", task: "$2", schema: "$3", table: "$4", phase: "$5"}
  - pattern: 'io\.lakeferry<type=source-table, connector="(.*)", task=(\d+), schema="(.*)", table="(.*)"><>stall_cause: (\w+)'
    name: lakeferry_source_table_stall_cause
    type: GAUGE
    value: 1
    labels: {connector: "$1", task: "$2", schema: "$3", table: "$4", cause: "$5"}
  - pattern: 'io\.lakeferry<type=source-table, connector="(.*)", task=(\d+), schema="(.*)", table="(.*)"><>(\w+_total):'
    name: lakeferry_source_table_$5
    type: COUNTER
    labels: {connector: "$1", task: "$2", schema: "$3", table: "$4"}
  - pattern: 'io\.lakeferry<type=source-table, connector="(.*)", task=(\d+), schema="(.*)", table="(.*)"><>(\w+):'
    name: lakeferry_source_table_$5
    type: GAUGE
    labels: {connector: "$1", task: "$2", schema: "$3", table: "$4"}

  - pattern: 'io\.lakeferry<type=sink-table, connector="(.*)", task=(\d+), topic="(.*)", schema="(.*)", table="(.*)"><>phase: (\w+)'
    name: lakeferry_sink_table_phase
    type: GAUGE
    value: 1
    labels: {connector: "$1", task: "$2", topic: "$3", schema: "$4", table: "$5", phase: "$6"}
  - pattern: 'io\.lakeferry<type=sink-table, connector="(.*)", task=(\d+), topic="(.*)", schema="(.*)", table="(.*)"><>stop_cause: (.+)'
    name: lakeferry_sink_table_stop_cause
    type: GAUGE
    value: 1
    labels: {connector: "$1", task: "$2", topic: "$3", schema: "$4", table: "$5", cause: "$6"}
  - pattern: 'io\.lakeferry<type=sink-table, connector="(.*)", task=(\d+), topic="(.*)", schema="(.*)", table="(.*)"><>(\w+_total):'
    name: lakeferry_sink_table_$6
    type: COUNTER
    labels: {connector: "$1", task: "$2", topic: "$3", schema: "$4", table: "$5"}
  - pattern: 'io\.lakeferry<type=sink-table, connector="(.*)", task=(\d+), topic="(.*)", schema="(.*)", table="(.*)"><>(\w+):'
    name: lakeferry_sink_table_$6
    type: GAUGE
    labels: {connector: "$1", task: "$2", topic: "$3", schema: "$4", table: "$5"}

  # A failed task takes its own metrics with it, so only Connect can tell of it.
  - pattern: 'kafka\.connect<type=connector-task-metrics, connector="?(.*?)"?, task=(\d+)><>status: (\w+)'
    name: kafka_connect_connector_task_status
    type: GAUGE
    value: 1
    labels: {connector: "$1", task: "$2", status: "$3"}
