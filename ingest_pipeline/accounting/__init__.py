"""Accepted rows to journal entries. Pure functions."""
