"""The `cofio` command: a client of the SDK."""
