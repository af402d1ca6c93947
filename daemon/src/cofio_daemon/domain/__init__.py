"""Plain values and rules. No I/O."""
