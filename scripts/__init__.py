"""Commands for a checkout. Each imports this package first, so old Pythons stop here."""

import sys

if sys.version_info < (3, 11):  # noqa: UP036
    sys.exit(
        f"chatmem needs Python 3.11 or newer, and this is {sys.version.split()[0]}. "
        "Run the same command with a newer one, such as python3.12."
    )
