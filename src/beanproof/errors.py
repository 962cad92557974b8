"""The one exception that callers need to know."""


class BeanproofError(Exception):
    """The environment failed: a file, the disk, a download or a server.

    The message names the cause and is fit to show as it is. A refused entry is never an
    exception; it is a verdict with findings.
    """
