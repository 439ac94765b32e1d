class AnlamError(Exception):
    """Something the user can put right. The message says what is wrong and what to do; a retry would not help."""
