"""Other programs' files, one module a format. Each turns records into entries."""
