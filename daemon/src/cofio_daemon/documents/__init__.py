"""From a document's bytes to its chunks. Nothing here knows of the store."""
