# `ingest ui` and `ingest worker` write this file afresh each time they start. Edits to the copy are lost.
# It names variables and never their values, which hold passwords.
telemetry:
  enabled: false
nux:
  enabled: false

storage:
  postgres:
    postgres_url:
      env: INGEST_HISTORY_URL
run_launcher:
  module: ingest_pipeline.orchestration.launcher
  class: WorkerLauncher
  config:
    broker:
      env: INGEST_BROKER_URL
    backend: null # Dagster's history has each run's result
    config_source:
      accept_content: [json]
      task_ignore_result: true
      # A worker holds one run at a time. If it dies before starting it, Redis offers the run again.
      # A long run is offered again too, and Dagster ignores that because it has started.
      task_acks_late: true
      worker_prefetch_multiplier: 1
      broker_transport_options:
        visibility_timeout: 60
        max_retries: 3
        socket_connect_timeout: 10
      broker_connection_max_retries: null # a worker waits for Redis to come back

concurrency:
  runs:
    max_concurrent_runs: 16
run_queue:
  dequeue_interval_seconds: 1
run_monitoring:
  enabled: true
  poll_interval_seconds: 10
  max_resume_run_attempts: 0 # the sensor starts a new run instead
  start_timeout_seconds: 3600 # this includes the wait for a free worker
  max_runtime_seconds: 3600
retention:
  sensor:
    purge_after_days:
      skipped: 1
      failure: 7
