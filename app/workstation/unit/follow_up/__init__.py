"""A patient’s earlier study beside the one that is open."""
