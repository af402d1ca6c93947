"""The results that several modules share. The protos' comments define each field."""
