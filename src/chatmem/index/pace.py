"""How fast messages are being embedded, and so how long a backlog will take."""

from collections.abc import Sequence
from statistics import fmean

# A message costs about this much text beside its own, for the model's call and the database's.
_BYTES_FOR_EACH = 60
# The weight that each round leaves to those before it.
_KEPT = 0.9


class Pace:
    def __init__(self) -> None:
        self._bytes = self._seconds = 0.0

    def note(self, sizes: Sequence[int], seconds: float) -> None:
        """Messages of these sizes in bytes were embedded in this time."""
        self._seconds = _KEPT * self._seconds + seconds
        self._bytes = _KEPT * self._bytes + sum(sizes) + _BYTES_FOR_EACH * len(sizes)

    def seconds_for(self, messages: int, sample: Sequence[int]) -> float | None:
        """Goes by size, since the user's turns come first, and are far shorter than the rest."""
        if not (self._bytes and sample):
            return None
        return messages * (fmean(sample) + _BYTES_FOR_EACH) * self._seconds / self._bytes
