"""Entities, relations over time, and links between memories."""
