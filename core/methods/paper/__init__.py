"""The method of the two papers: Wu's hookworm detector and Zhao's synopsis."""
