"""Hookworm detection by the method of Wu et al. 2016, doi:10.1109/TMI.2016.2527736."""

SIZE = 256
"""The width of the paper's pictures, for which its lengths in pixels hold."""
