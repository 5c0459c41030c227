"""Financial paperwork in; proved rows and a double-entry journal out."""
