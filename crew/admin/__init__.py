"""Looking after a home: backups, and starting at boot."""
