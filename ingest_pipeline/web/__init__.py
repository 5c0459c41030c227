"""The review desk and the import API: a thin shell over Books."""
