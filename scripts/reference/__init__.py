"""Writes docs/reference from the source."""
