# For `dagster dev` in this folder. It is ignored when DAGSTER_HOME is set.
telemetry:
  enabled: false
nux:
  enabled: false

# Dagster would otherwise keep its history in a folder that it deletes on exit.
storage:
  sqlite:
    base_dir: .dagster

# The books take one writer at a time, so more runs would only wait.
concurrency:
  runs:
    max_concurrent_runs: 2
run_queue:
  dequeue_interval_seconds: 1
# A run whose process was killed would otherwise hold its place for ever.
run_monitoring:
  enabled: true
  max_runtime_seconds: 3600
# The sensor ticks 17,000 times a day.
retention:
  sensor:
    purge_after_days:
      skipped: 1
      failure: 7
