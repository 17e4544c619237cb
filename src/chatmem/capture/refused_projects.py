"""What waits for access to a project's folder: files held back, and keys not yet known."""

import os
from dataclasses import dataclass, field

from chatmem.capture.backlog import File
from chatmem.history.exclusions import unsettled_exclusions
from chatmem.host.projects import identify
from chatmem.host.refusals import Refusal, access_cure
from chatmem.store.database import Database
from chatmem.store.policy import load_policy
from chatmem.store.sql import rows


@dataclass
class Held:
    """Why a file's chats were not stored."""

    refusals: frozenset[Refusal] = frozenset()
    # The stamps of the files whose change made this one due.
    stamps: dict[str, str] = field(default_factory=dict)


class RefusedProjects:
    def __init__(self, database: Database) -> None:
        self._database = database
        self.held: dict[File, Held] = {}
        self._lacks_keys = False

    @property
    def are_waiting(self) -> bool:
        return bool(self.held) or self._lacks_keys

    def hold(self, file: File, refusals: set[Refusal]) -> None:
        self.held.setdefault(file, Held()).refusals |= refusals

    def retry(self) -> dict[File, dict[str, str]]:
        """Saves the keys that can now be read. Returns the files to read again, with stamps."""
        self._settle_keys()
        folders = {refusal.path for held in self.held.values() for refusal in held.refusals}
        opened = {folder for folder in folders if not isinstance(identify(folder), Refusal)}
        released = {}
        for file, held in list(self.held.items()):
            if any(refusal.path in opened for refusal in held.refusals):
                released[file] = self.held.pop(file).stamps
        return released

    def problems(self) -> dict[str, list[str]]:
        """For each source, what is waiting for access, and the cure."""
        held = {(name, each) for (name, _), h in self.held.copy().items() for each in h.refusals}
        found: dict[str, list[str]] = {}
        for source, refusal in sorted(held):
            found.setdefault(source, []).append(
                f"chats that may be of an excluded project, until the git remote of {refusal} "
                f"can be read. {access_cure()} Or lift the exclusion."
            )
        for source, project in self._projects_without_key():
            key = identify(project)
            if isinstance(key, Refusal) and (source, key) not in held:
                found.setdefault(source, []).append(
                    f"the git remote of {key}, so its clones count as other projects. "
                    f"{access_cure()}"
                )
        return found

    def _settle_keys(self) -> None:
        self._lacks_keys = False
        for project in {project for _, project in self._projects_without_key()}:
            key = identify(project)
            if isinstance(key, Refusal):
                self._lacks_keys = True
            # A folder of another machine gets its key there.
            elif os.path.isdir(project):
                self._database.write(rows, "fill_project_key", project=project, key=key)
        policy = self._database.read(load_policy)
        for name in unsettled_exclusions(policy):
            key = identify(name)
            if isinstance(key, str) and key != policy.projects[name]:
                self._database.write(rows, "fill_exclusion_key", name=name, key=key)

    def _projects_without_key(self) -> list[tuple[str, str]]:
        """Pairs of a source and a project."""
        return self._database.read(rows, "projects_without_key")
