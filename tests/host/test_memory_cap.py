import subprocess
import sys

import pytest

from chatmem.host.memory_cap import of_control_groups
from tests.support.home import CHATMEM


@pytest.mark.parametrize(
    ("membership", "file"),
    [
        ("0::/user/app", "user/memory.max"),
        ("0::/", "memory.max"),
        ("5:cpu:/\n4:memory:/docker/abc", "memory/memory.limit_in_bytes"),
    ],
)
def test_the_cap_of_any_group_above_the_process_is_found(tmp_path, membership, file):
    files = {
        "proc/self/cgroup": membership,
        "sys/fs/cgroup/user/app/memory.max": "max\n",
        f"sys/fs/cgroup/{file}": "471859200\n",
    }
    for name, content in files.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(content)
    assert of_control_groups(tmp_path) == [450 << 20]


@pytest.mark.slow
@pytest.mark.skipif(sys.platform != "linux", reason="only Linux enforces this limit")
def test_a_failure_under_a_cap_names_memory(home):
    capped = 'ulimit -v 307200; "$0" search anything; "$0" doctor'
    done = subprocess.run(
        ["sh", "-c", capped, CHATMEM], env=home.env, capture_output=True, text=True, timeout=300
    )
    assert "Memory is capped at 300 MB" in done.stderr
    assert "! memory" in done.stdout
