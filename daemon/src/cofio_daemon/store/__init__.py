"""What is on disk: LanceDB tables behind a SQLite journal."""
