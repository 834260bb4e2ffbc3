"""Small pictures and marks that both the viewer and the panels draw."""
