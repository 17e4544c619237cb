import json

import pytest

from chatmem.sources.editors import workspace_project


@pytest.mark.parametrize(
    ("workspace", "project"),
    [
        ({"folder": "file:///home/sam/my%20orchard"}, "/home/sam/my orchard"),
        ({"folder": "file:///c%3A/work"}, "c:/work"),
        ({"folder": "file://nas/share"}, "//nas/share"),
        ({"folder": "vscode-remote://ssh-remote%2Bbox/srv/app"}, "/srv/app"),
        ({"workspace": "file:///srv/all.code-workspace"}, "/srv"),
        ({"workspace": "file:///Code/Workspaces/1/workspace.json"}, None),
        ({"folder": 7}, None),
        (None, None),
    ],
)
def test_the_project_of_a_workspace(tmp_path, workspace, project):
    (tmp_path / "workspace.json").write_text(json.dumps(workspace))
    assert workspace_project(tmp_path) == project
