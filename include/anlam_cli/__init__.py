"""The `anlam` command: parses, calls, prints."""
