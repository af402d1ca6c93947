"""Learning from what the user says."""
