"""Commands for a checkout. Each imports this package first, so an old Python hands over here."""

import sys

if sys.version_info < (3, 11):  # noqa: UP036
    from scripts.newer_python import hand_over

    hand_over()
