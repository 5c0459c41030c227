"""One reader for every payment platform's report, driven by the platform's profile."""
