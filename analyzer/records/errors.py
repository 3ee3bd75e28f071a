class TriageError(Exception):
    """A wrong call or unusable input. The message is one line that the user can act on."""


class BugWarning(RuntimeWarning):
    """Our own code failed on one file, which is reported as unread."""
