# `ingest ui` writes this file afresh each time it starts. Edits to the copy in .dagster are lost.
telemetry:
  enabled: false
nux:
  enabled: false

concurrency:
  runs:
    max_concurrent_runs: 2
run_queue:
  dequeue_interval_seconds: 1
run_monitoring:
  enabled: true
  max_runtime_seconds: 3600
retention:
  sensor:
    purge_after_days:
      skipped: 1
      failure: 7
