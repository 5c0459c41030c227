"""How each kind of document finds its place in a set of books."""
