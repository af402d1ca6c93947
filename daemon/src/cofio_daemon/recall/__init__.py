"""Reading: search, the block, and browsing."""
