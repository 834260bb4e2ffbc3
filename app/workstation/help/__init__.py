"""The Help menu: the manual, the shortcut sheet and About."""
