"""Each owner's memories in RAM, ready to search."""
