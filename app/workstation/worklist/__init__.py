"""The worklist, and opening the studies on it."""
