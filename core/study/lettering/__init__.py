"""Lettering that is burnt into frames: finding it, and reading the clock."""
