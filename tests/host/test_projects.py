import os
import subprocess

import pytest

from chatmem.host.projects import project_key
from tests.support import require_program


@pytest.fixture
def repository(tmp_path):
    folder = tmp_path.resolve() / "shop"
    (folder / "src").mkdir(parents=True)
    git(folder, "init")
    return folder


def git(folder, *arguments):
    program = require_program("git", "install git")
    author = ["-c", "user.name=Test", "-c", "user.email=test@example.com"]
    env = {"PATH": os.defpath, "GIT_CONFIG_NOSYSTEM": "1"}
    subprocess.run([program, *author, *arguments], cwd=folder, env=env, check=True)


@pytest.mark.parametrize(
    "url",
    [
        "https://example.com/acme/shop",
        "https://me:fake%40pass@Example.com/acme/shop.git/",
        "https://example.com/acme/shop.git?token=fake",
        "git@example.com:acme/shop.git",
        "ssh://git@example.com:2222/acme/shop.git",
    ],
)
def test_every_spelling_of_origin_gives_one_key_without_credentials(repository, url):
    git(repository, "remote", "add", "fork", "https://example.com/other/shop")
    git(repository, "remote", "add", "origin", url)
    assert project_key(str(repository / "src")) == "example.com/acme/shop"


@pytest.mark.parametrize("url", ["/srv/shop.git", "../shop.git", "file:///srv/shop.git"])
def test_a_local_remote_names_nothing(repository, url):
    git(repository, "remote", "add", "origin", url)
    assert project_key(str(repository / "src")) == str(repository)


def test_worktrees_share_the_main_trees_key(repository):
    git(repository, "commit", "--allow-empty", "-m", "Start")
    git(repository, "worktree", "add", "../feature")
    assert project_key(str(repository.parent / "feature")) == str(repository)


def test_anything_else_is_its_own_key(repository):
    for directory in (
        "shop",
        r"C:\code\shop",
        str(repository / "gone"),
        "/a\x00b",
        "/" + "x" * 999,
    ):
        assert project_key(directory) == directory
