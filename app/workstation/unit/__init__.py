"""Running a unit: its settings, inbox, audit, backups and follow-up."""
