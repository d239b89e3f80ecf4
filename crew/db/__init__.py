"""The one SQLite file: its connection, migrations and tables."""
