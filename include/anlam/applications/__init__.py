"""What the current release, and the promoted models, can do for a query or a text."""
