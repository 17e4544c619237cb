"""Briefs, and what the hook gives a session. Each is imported on use, as a search needs neither."""

from collections.abc import Callable

from chatmem.store.database import Database
from chatmem.work.briefs.records import Brief, BriefRequest, PrintedBrief
from chatmem.work.briefs.text_forms import without_hints

# The hook gives up after 1.5 seconds, and has to start and be answered within those too.
_CAPTURE_SECONDS = 0.7


class Briefs:
    def __init__(
        self,
        database: Database,
        wait_for_capture: Callable[[], bool],
        capture_file: Callable[[str, float], bool],
    ) -> None:
        self._database = database
        self._wait_for_capture = wait_for_capture
        self._capture_file = capture_file

    def brief(self, request: BriefRequest) -> Brief:
        from chatmem.work.briefs import briefing

        self._wait_for_capture()
        return self._database.read(briefing.brief, request)

    def printed(self, request: BriefRequest) -> PrintedBrief:
        brief = self.brief(request)
        return PrintedBrief(**vars(brief), text=without_hints(brief))

    def digest(self, directory: str, session_id: str | None) -> str:
        from chatmem.work.briefs import recall

        return self._database.read(recall.digest, directory, session_id)

    def after_compaction(self, session_id: str, transcript: str | None) -> str:
        from chatmem.work.briefs import recall

        if transcript:
            self._capture_file(transcript, _CAPTURE_SECONDS)
        return self._database.read(recall.after_compaction, session_id)
