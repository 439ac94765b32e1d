"""Each module adds its commands with `register`, and imports what they need only when one runs."""
