"""A model's reading of pages that our own readers could not prove. Imported only where one is configured."""
