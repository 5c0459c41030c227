"""Typed values shared by every layer. No I/O."""
