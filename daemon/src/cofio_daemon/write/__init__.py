"""The one write path: check, redact, reconcile, commit, announce."""
