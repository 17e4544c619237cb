"""Gathering licences, and noticing a missing one. packaging/check does so on the real bundle."""

import json
from importlib.metadata import PathDistribution

import pytest

from bundling.interpreter import PACKAGES
from bundling.licences import from_conda, from_wheels
from bundling.licences.collecting import add_standard_texts
from bundling.licences.parts import Part, asks_for_source, faults, write_index
from tests.support.conda import conda_package

STANDARD = {name: f"The text of {name}" for name in ("MIT", "MPL-2.0", "LGPL-2.1-or-later")}


@pytest.fixture
def licences(tmp_path):
    (folder := tmp_path / "licences").mkdir()
    return folder


def wheel(bundle, name, files, licence="MIT"):
    packages, info = bundle / "python" / PACKAGES, f"{name}-1.0.dist-info"
    files = {path.replace("INFO", info): text for path, text in files.items()}
    files[f"{info}/METADATA"] = f"Name: {name}\nVersion: 1.0\nLicense-Expression: {licence}\n"
    files[f"{info}/RECORD"] = "".join(f"{path},,\n" for path in files)
    for path, text in files.items():
        (packages / path).parent.mkdir(parents=True, exist_ok=True)
        (packages / path).write_text(text)
    return PathDistribution(packages / info)


def faults_of(parts, licences):
    for part in parts:
        add_standard_texts(part, STANDARD, licences)
    write_index(licences.parent, parts)
    return faults(licences.parent)


@pytest.mark.parametrize(
    ("licence", "asks"),
    [
        ("MIT", False),
        ("MPL-2.0 AND MIT", True),
        ("Apache-2.0  OR  GPL-2.0-only", False),
        ("(MIT OR Apache-2.0) AND LGPL-2.1-only", True),
        ("(MPL-2.0 OR Apache-2.0)", False),
        ("GPL-3.0-only WITH GCC-exception-3.1", True),
        ("Mozilla Public License 2.0 (MPL 2.0)", True),
    ],
)
def test_which_licences_ask_for_source(licence, asks):
    assert asks_for_source(licence) == asks


def test_a_wheel_and_its_crates_get_their_texts(tmp_path, licences):
    crate = {"name": "leaf", "version": "2.0", "purl": "pkg:cargo/leaf@2.0"}
    sbom = json.dumps({"components": [crate | {"licenses": [{"expression": "MPL-2.0"}]}]})
    files = {"fast.so": "", "INFO/sboms/fast.json": sbom, "INFO/licenses/LICENSE": "Ours"}
    itself, leaf, _ = from_wheels.parts(wheel(tmp_path, "fast", files), licences)
    assert faults_of([itself, leaf], licences) == []
    assert [(licences / text).read_text() for text in itself.texts + leaf.texts] == [
        "Ours",
        "The text of MPL-2.0",
    ]
    assert "leaf 2.0" in leaf.source

    (licences / itself.texts[0]).unlink()
    assert faults(tmp_path) == ["fast (MIT) has no licence text"]


def test_what_lacks_a_text_a_source_or_an_entry_is_named(tmp_path, licences):
    parts = from_wheels.parts(wheel(tmp_path, "odd", {}, "MIT AND LicenseRef-Odd"), licences)
    parts.append(Part("closed", "1", "LGPL-2.1-or-later", "Others"))
    wheel(tmp_path, "stray", {"stray.libs/libnew-1.so.2": ""})
    assert faults_of(parts, licences) == [
        "odd (MIT AND LicenseRef-Odd) has no licence text",
        "closed (LGPL-2.1-or-later) does not say where its source is",
        "stray is not in the index",
        "libnew-1.so.2 is not in the index",
    ]


def test_compiled_code_of_unknown_make_ends_the_build(tmp_path, licences):
    with pytest.raises(SystemExit, match="opaque has compiled code"):
        from_wheels.parts(wheel(tmp_path, "opaque", {"opaque.so": ""}), licences)


def test_a_copyleft_conda_package_brings_its_recipe(tmp_path, licences):
    index = {"name": "keys", "version": "1", "build": "0", "license": "LGPL-2.1-or-later"}
    info = {
        "info/index.json": json.dumps(index).encode(),
        "info/recipe/meta.yaml": b"source:\n  url: https://example.org/keys-1.tgz\nabout:\n"
        b"  home: https://example.org\n",
        "info/recipe/fix.patch": b"a patch",
    }
    part = from_conda.part(conda_package(tmp_path, "keys", "1", {}, info), licences)
    assert faults_of([part], licences) == []
    assert part.source.startswith("https://example.org/keys-1.tgz, with the patches")
    assert (licences / "recipes/keys/fix.patch").read_text() == "a patch"
