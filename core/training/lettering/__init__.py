"""Trains the networks of ``core.study.lettering`` on drawn text."""
