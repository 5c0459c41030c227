"""The stages as Dagster assets. The only Dagster imports."""
