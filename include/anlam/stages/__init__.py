"""Each stage is a plain function from stored inputs to a stored output, and is safe to run again."""
