"""Runs the manual's commands and code. A block marked `no-run` builds, installs or needs outside data."""

import os
import re
import shutil
import signal
import socket
import subprocess
import sys
from pathlib import Path

import pytest

CHECKOUT = Path(__file__).resolve().parents[2]
PAGES = [CHECKOUT / "README.md", *sorted(CHECKOUT.glob("docs/*.md"))]


def extract_blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```$", page.read_text(), re.DOTALL | re.MULTILINE)


def find_free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return str(probe.getsockname()[1])


def build_script(commands):
    """Servers get free ports, and one in the foreground is stopped once it answers."""
    for port in set(re.findall(r"--port (\d+)", commands)):
        commands = commands.replace(port, find_free_port())
    wait = r"\ncurl --silent --retry 50 --retry-delay 1 --retry-connrefused localhost:\2/health"
    commands = re.sub(r"^(gpdial serve .*--port (\d+)[^&#\n]*)&?.*$", rf"\1 &{wait}", commands, flags=re.MULTILINE)
    return "set -euo pipefail\ncurl() { command curl --fail --noproxy '*' \"$@\"; }\n" + commands


@pytest.mark.parametrize(
    "page",
    [page for page in PAGES if extract_blocks(page, "sh") or extract_blocks(page, "python")],
    ids=lambda page: page.name,
)
def test_the_pages_commands_run(page, policy_file, tmp_path):
    shutil.copytree(CHECKOUT / "examples/data", tmp_path, dirs_exist_ok=True)
    shutil.copy(policy_file, tmp_path)
    path = f"{Path(sys.executable).parent}:{os.environ['PATH']}"
    for command in (
        ["bash", "-c", build_script("".join(extract_blocks(page, "sh")))],
        [sys.executable, "-c", "".join(extract_blocks(page, "python"))],
    ):
        with subprocess.Popen(
            command, cwd=tmp_path, env=os.environ | {"PATH": path}, stdin=subprocess.DEVNULL, start_new_session=True
        ) as run:
            code = run.wait()
        if "--port" in command[-1]:
            os.killpg(run.pid, signal.SIGTERM)
        assert code == 0


def test_the_code_that_the_pages_show_is_from_examples_that_are_compiled():
    def lines(text):
        return "\n".join(line.strip() for line in text.strip().splitlines())

    examples = [lines(path.read_text()) for path in CHECKOUT.glob("examples/*.c*")]
    shown = [block for page in PAGES for language in ("cpp", "c") for block in extract_blocks(page, language)]
    assert shown
    for block in shown:
        assert any(lines(block) in example for example in examples), block


def test_every_link_resolves():
    for page in PAGES:
        for target, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text()):
            linked = page.parent / target if target else page
            assert linked.exists(), (page.name, target)
            if anchor:
                headings = re.findall(r"^#+ (.*)", linked.read_text(), re.MULTILINE)
                assert anchor in [re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings], (
                    page.name,
                    anchor,
                )
