"""A unit’s audit, on screen and as a PDF."""
