"""The queue of studies to analyse, and the process that examines their frames."""
