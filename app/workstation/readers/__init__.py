"""Who is reading, and what passes between readers: hand-overs, blind reads and conflicts."""
