"""Platform reports on their way to the journal, through a clearing account for each platform."""
