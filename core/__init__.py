"""Analysis and records. Nothing here imports Qt."""

from core.libraries import confine_libraries

# Here, since every process that runs any of Villus comes through this file first.
confine_libraries()
