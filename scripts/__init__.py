"""What `make` runs to write the references, and to hold the public names."""
