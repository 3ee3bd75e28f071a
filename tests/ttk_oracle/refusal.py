OLDER, NEWER = "older", "newer"


class Refused(Exception):
    """ttk, or the shell before it, would stop without running a case."""


def refuse_if(condition, reason):
    if condition:
        raise Refused(reason)
