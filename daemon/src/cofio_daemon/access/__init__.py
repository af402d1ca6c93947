"""Who may call over TCP: the tokens, and the certificate."""
