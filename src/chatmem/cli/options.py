"""Options that several commands share."""

import os
from typing import Annotated, Any

from typer import Option

AsJson = Annotated[bool, Option("--json", help="Print JSON, for scripts.")]
Project = Annotated[str | None, Option(help="A project's path (such as .), or its last part.")]
ClientId = Annotated[str | None, Option(help="Only this client, such as claude-code.")]
Model = Annotated[str | None, Option(help="Only conversations with this model.")]
Since = Annotated[str | None, Option(help="From this date or time on (UTC unless it says).")]
Until = Annotated[str | None, Option(help="Up to and including this date or time.")]
ConversationIds = Annotated[
    list[str] | None,
    Option("--conversation-ids", "--conversation-id", help="Only these; repeat, or use commas."),
]


def filters(
    project: str | None, client_id: str | None, since: str | None, until: str | None
) -> dict[str, Any]:
    if project and (project in (".", "..") or project.startswith(("./", "../", "~"))):
        project = os.path.abspath(os.path.expanduser(project))
    return {"project": project, "client_id": client_id, "since": since, "until": until}
