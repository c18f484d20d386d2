"""Standard output that takes any name."""

import io
import sys


def escape_unencodable_output() -> None:
    """Print an escape, as stderr does, for a character that stdout's encoding lacks.

    Windows gives redirected output a legacy code page. It stays, as the reader expects that one.
    """
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
