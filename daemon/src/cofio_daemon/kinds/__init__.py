"""What each kind does, on top of the write path and recall."""
