"""How each part of the journal is brought into line with its evidence."""
