"""The default method: the papers' structure, with a small network as further evidence."""
