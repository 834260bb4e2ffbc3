"""Learning from a unit's own labels. It needs no torch."""
