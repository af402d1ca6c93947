"""Offline English rules that read one message of a user and say what it teaches."""
