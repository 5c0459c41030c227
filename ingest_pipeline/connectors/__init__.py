"""Other systems that documents come from. Each is a shell over `Books`."""
