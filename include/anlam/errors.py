class AnlamError(Exception):
    """Something the user can put right. The message says what is wrong and what to do; a retry would not help."""


def is_disk_full(error: BaseException | None) -> bool:
    """SQLite and polars say it in their own ways, and other errors may have followed from it."""
    while error:
        if any(words in str(error) for words in ("No space left on device", "Disk quota exceeded", "disk is full")):
            return True
        if getattr(error, "sqlite_errorname", "") == "SQLITE_IOERR_SHMSIZE":  # no room for its log's index
            return True
        error = error.__cause__ or error.__context__
    return False
