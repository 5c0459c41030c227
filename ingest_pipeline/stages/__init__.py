"""One module a stage. Each owns its transactions and can be run again."""
