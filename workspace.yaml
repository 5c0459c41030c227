load_from:
  - python_module: ingest_pipeline.definitions
