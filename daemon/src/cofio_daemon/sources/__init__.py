"""Watched folders: noticing what changes in them, and keeping their chunks in step."""
