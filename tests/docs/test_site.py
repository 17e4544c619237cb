import re
import shutil
import tomllib
from importlib.util import find_spec

import pytest

from scripts.installing import ROOT
from scripts.site import build, configuration, pages_address

DOCS = ROOT / "docs"
needs_the_generator = pytest.mark.skipif(not find_spec("zensical"), reason="needs the lint extra")


def test_every_page_is_in_the_navigation():
    listed = re.findall(r'"([\w./-]+\.md)"', (ROOT / "zensical.toml").read_text("utf-8"))
    assert sorted(listed) == sorted(
        each.relative_to(DOCS).as_posix() for each in DOCS.rglob("*.md")
    )


def test_the_readme_links_to_files_that_exist():
    links = re.findall(r"\]\((?!https:)([^)#]+)", (ROOT / "README.md").read_text("utf-8"))
    assert "docs/getting-started.md" in links
    assert [link for link in links if not (ROOT / link).exists()] == []


@pytest.mark.parametrize(
    ("repository", "address"),
    [
        ("https://github.com/Example/chatmem", "https://example.github.io/chatmem/"),
        ("https://github.com/example/example.github.io", "https://example.github.io/"),
        ("https://git.example.com/example/chatmem", None),
    ],
)
def test_the_address_follows_from_the_repository(repository, address, monkeypatch):
    monkeypatch.setenv("CHATMEM_REPOSITORY", repository)
    project = tomllib.loads(configuration())["project"]

    assert project.get("site_url") == pages_address(repository) == address
    assert project["extra"]["social"][0]["link"] == repository


@needs_the_generator
@pytest.mark.slow
def test_no_page_loads_anything_from_another_host(tmp_path, monkeypatch):
    monkeypatch.setenv("CHATMEM_REPOSITORY", "https://github.com/example/chatmem")
    build(DOCS, tmp_path)

    pages = "".join(each.read_text("utf-8") for each in tmp_path.rglob("*.html"))
    assert '<link rel="canonical" href="https://example.github.io/chatmem/search/">' in pages
    loaded = r'<(?:script|img|iframe|link(?! rel="canonical"))[^>]*="(?:https?:)?//[^>]*>'
    assert re.findall(loaded, pages) == []
    # The theme's script fetches for each of these.
    assert re.findall(r'class="mermaid"|data-md-component="source"', pages) == []


@needs_the_generator
@pytest.mark.slow
def test_broken_links_and_anchors_fail_the_build(tmp_path, capfd):
    docs = shutil.copytree(DOCS, tmp_path / "docs")
    (docs / "index.md").write_text("# Home\n\n[a](gone.md) and [b](search.md#lost)\n")

    with pytest.raises(SystemExit, match="not built"):
        build(docs, tmp_path / "site")
    said = "".join(capfd.readouterr())
    assert "page does not exist" in said
    assert "anchor does not exist" in said
    assert not (tmp_path / "site").exists()
