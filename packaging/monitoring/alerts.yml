# Prometheus alert rules for the series of jmx-exporter.yml. Fit the thresholds to your pipelines.
groups:
  - name: lakeferry
    rules:
      - alert: LakeferryTaskFailed
        expr: >-
          kafka_connect_connector_task_status{status="failed"} == 1
        for: 1m
        labels: {severity: critical}
        annotations:
          summary: "Task {{ $labels.task }} of {{ $labels.connector }} has failed."
          description: "Run lakeferry status for the cause, remove it, and restart the task."

      - alert: LakeferryTableSetAside
        expr: >-
          lakeferry_source_table_phase{phase="set_aside"} == 1
          or lakeferry_sink_table_phase{phase="set_aside"} == 1
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.connector }} has set {{ $labels.schema }}.{{ $labels.table }} aside."
          description: "Run lakeferry status for the cause and the remedy. A sink also has them in lakeferry_sink_table_stop_cause."

      - alert: LakeferryLogNearlyLost
        expr: >-
          lakeferry_source_task_log_headroom_bytes < lakeferry_source_task_log_retained_bytes / 4
          or lakeferry_source_task_lag_seconds > lakeferry_source_task_log_window_seconds / 2
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: "The database may soon discard log that {{ $labels.connector }} has not read."
          description: "Let the database keep more log, or every table will have to be loaded again."

      - alert: LakeferryLogPilingUp
        expr: >-
          lakeferry_source_task_log_retained_bytes > 10 * 1024 * 1024 * 1024
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.connector }} still needs {{ $value | humanize1024 }}B of the database's log."
          description: "Look for a long transaction, and check that the source can write to Kafka."

      - alert: LakeferrySourceLagging
        expr: >-
          lakeferry_source_task_lag_seconds > 300
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.connector }} is {{ $value | humanizeDuration }} behind its database."
          description: "Check that Kafka takes its records, and see the manual's page on tuning."

      - alert: LakeferrySourceRetrying
        expr: >-
          increase(lakeferry_source_task_retries_total[5m]) > 0
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.connector }} keeps failing to reach its database."
          description: "The worker's log has the database's answer."

      - alert: LakeferrySourceStalled
        expr: >-
          lakeferry_source_task_stall_cause{cause!~"none|queued"} == 1
          unless on (connector, task) kafka_connect_connector_task_status{status="paused"}
        for: 1m
        labels: {severity: warning}
        annotations:
          summary: "Task {{ $labels.task }} of {{ $labels.connector }} is stalled: {{ $labels.cause }}."
          description: "Run lakeferry status for the tables, the reason and the remedy."

      - alert: LakeferryLoadStalled
        expr: >-
          lakeferry_source_table_phase{phase="loading"} == 1
          unless on (connector) increase(lakeferry_source_table_loaded_rows_total[15m]) > 0
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: "The load of {{ $labels.schema }}.{{ $labels.table }} by {{ $labels.connector }} reads no rows."
          description: "Look for a lock on the table, or an open transaction that has written to it."

      - alert: LakeferrySinkLagging
        expr: >-
          lakeferry_sink_table_lag_seconds > 900
          unless ignoring (phase) lakeferry_sink_table_phase{phase=~"loading|set_aside"}
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.schema }}.{{ $labels.table }} is {{ $value | humanizeDuration }} old in the lake of {{ $labels.connector }}."
          description: "Compare commit.interval.ms, and see the manual's page on tuning."

      - alert: LakeferrySinkRetrying
        expr: >-
          lakeferry_sink_table_phase{phase="retrying"} == 1
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.connector }} cannot write {{ $labels.schema }}.{{ $labels.table }}."
          description: "The series lakeferry_sink_table_stop_cause and lakeferry status have the cause and the remedy."

      - alert: LakeferryWorkDirFilling
        expr: >-
          lakeferry_sink_task_work_dir_bytes > 0.8 * lakeferry_sink_task_work_dir_max_bytes
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "Task {{ $labels.task }} of {{ $labels.connector }} has nearly filled its work.dir."
          description: "Raise work.dir.max.mb before the task fails."

      - alert: LakeferryUpkeepFailing
        expr: >-
          increase(lakeferry_sink_table_upkeep_failures_total[1h]) > 2
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.connector }} cannot compact or clean {{ $labels.schema }}.{{ $labels.table }}."
          description: "Queries slow down and old files stay. The worker's log has the cause."

      - alert: LakeferryValuesAltered
        expr: >-
          increase(lakeferry_source_table_altered_values_total[1h]) > 0
          or increase(lakeferry_sink_table_altered_values_total[1h]) > 0
        for: 1m
        labels: {severity: info}
        annotations:
          summary: "Values of {{ $labels.schema }}.{{ $labels.table }} do not fit their lake column."
          description: "The worker's log names the column. A type hint keeps such values as they are."
