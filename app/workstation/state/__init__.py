"""The open study, kept apart from the widgets that show it."""
