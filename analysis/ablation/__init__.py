"""Each rule of a prompt: the design that screens them, their verdicts and their report."""
