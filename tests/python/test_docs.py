"""Runs every fenced block of the manual, and follows its links. CONTRIBUTING.md has the fences."""

import os
import pty
import re
import subprocess
import sys
import tty
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import pytest

import totum

ROOT = Path(__file__).parents[2]
BUILD = Path(totum.__file__).parents[2]
DOCS = sorted((ROOT / "docs").rglob("*.md"))
PAGES = [ROOT / "README.md", ROOT / "CONTRIBUTING.md", *DOCS]
FENCE = re.compile(r"([ >]*)(`{3,}|~{3,})([^`]*)")
# These install, build, or run the benchmarks or the tests.
EXEMPT = re.compile(
    r"(\./dev (build|demo|dist|bench|test|lint)|\.ci/run|pip install|cmake --install)\b[^;&|]*"
    r"(#.*)?"
    r"|\./dev bench( +([-\w]+|'[^']*'))* *(#.*)?"
)
LINK = re.compile(r"\]\(([^)\s]*)\)")
# A file or folder of the project, in backticks: from the root, or for short from src/.
PATH = re.compile(r"`((?:[\w.]+/)+(?:[\w.]+\.\w+)?)`")
# What the linker says of the sanitizer's own library, in a build that has it.
SANITIZER_NOISE = re.compile(rb".*/libasan\.so\S*: warning: the use of .*\n")


class Block(NamedTuple):
    line: int
    kind: str
    name: str
    text: str


def blocks_of(page):
    lines = enumerate(page.splitlines(), 1)
    for number, line in lines:
        if not (fence := FENCE.fullmatch(line)):
            continue
        margin, mark, info = fence.groups()
        text = ""
        for _, inner in lines:
            if inner.strip(" >") == mark:
                break
            text += inner[len(margin) :] + "\n"
        else:
            pytest.fail(f"line {number}: the fence is never closed")
        kind, _, name = info.strip().partition(" ")
        yield Block(number, kind, name, text)


def run(command, folder):
    """Gives the status, and what a terminal shows: the result, then any messages."""
    screen, device = pty.openpty()
    tty.setraw(device)
    path = f"{BUILD}{os.pathsep}{os.environ['PATH']}"
    settings = {"PATH": path, "PYTHONPATH": str(BUILD / "python"), "NO_COLOR": "1"}
    with subprocess.Popen(
        command,
        cwd=folder,
        env=os.environ | settings | {"COLUMNS": "100"},
        stdin=subprocess.DEVNULL,
        stdout=device,
        stderr=subprocess.PIPE,
    ) as process:
        os.close(device)
        shown = b""
        with suppress(OSError):  # how a terminal tells that its other end has closed
            while piece := os.read(screen, 1 << 16):
                shown += piece
        os.close(screen)
        messages = SANITIZER_NOISE.sub(b"", process.stderr.read())
    return process.returncode, (shown + messages).decode()


def check(command, folder, expected):
    status, shown = run(command, folder)
    if expected is not None:
        assert shown == expected, "the output differs"
    assert (status != 0) == (expected or "").startswith("error["), shown


def check_shell(text, folder, expected):
    lines = [line for line in text.splitlines() if not EXEMPT.fullmatch(line)]
    if lines:
        check(["bash", "-eo", "pipefail", "-c", "\n".join(lines)], folder, expected)


def check_session(text, folder):
    before, *steps = re.split(r"^\$ ((?:.*\\\n)*.*)\n", text, flags=re.MULTILINE)
    assert steps and not before, "a console block starts with a prompt"
    for command, expected in zip(steps[::2], steps[1::2], strict=True):
        check_shell(command, folder, expected)


def check_c(block, folder, expected):
    name = block.name or "example.c"
    (folder / name).write_text(block.text, encoding="utf-8")
    flags = ["-std=c11", "-Wall", "-Werror", "-Iinclude", f"-Wl,-rpath,{BUILD}"]
    check(["cc", *flags, name, "-Lbuild", "-ltotum", "-o", "example"], folder, "")
    check(["./example"], folder, expected)


def check_block(block, folder, expected):
    if block.kind == "sh":
        check_shell(block.text, folder, expected)
    elif block.kind in ("sql", "query"):
        check(["totum", "query", "--", block.text], folder, expected)
    elif block.kind == "python":
        check([sys.executable, "-c", block.text], folder, expected)
    elif block.kind == "c":
        check_c(block, folder, expected)
    else:
        assert block.kind in ("console", "grammar", "diagram"), "the fence has no known kind"
        assert expected is None, "this kind of block has no output"
        if block.kind == "console":
            check_session(block.text, folder)


def check_page(page, folder):
    for name in ("examples", "include", "share"):
        (folder / name).symlink_to(ROOT / name)
    (folder / "build").symlink_to(BUILD)
    blocks = list(blocks_of(page))
    while blocks:
        block = blocks.pop(0)
        expected = blocks.pop(0).text if blocks and blocks[0].kind == "output" else None
        try:
            check_block(block, folder, expected)
        except AssertionError as failure:
            raise AssertionError(f"the block on line {block.line}: {failure}") from None


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_the_examples(page, tmp_path):
    check_page(page.read_text(encoding="utf-8"), tmp_path)


@pytest.mark.parametrize(
    "page",
    [
        "```\ntrue\n```",
        "- item\n  ~~~text\n  true\n  ~~~",
        "```sh\ntrue",
        "```sh\nfalse\ntrue\n```",
        "```sh\n./dev build && false\n```",
        "```sql\nSELECT amont\n```",
        "```sql\nSELECT 1\n```\n```output\n2\n```",
        "```console\n$ echo 1\n2\n```",
        "```output\n1\n```",
    ],
)
def test_a_wrong_example_is_noticed(page, tmp_path):
    with pytest.raises((AssertionError, pytest.fail.Exception)):
        check_page(page, tmp_path)


def prose_of(page):
    return re.sub(r"^```.*?^```$", "", page.read_text(encoding="utf-8"), flags=re.M | re.S)


def anchors_of(page):
    """As GitHub makes them."""
    headings = re.findall(r"^#+ (.*)", prose_of(page), re.M)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def broken_links(page):
    for link in LINK.findall(re.sub(r"`[^`]*`", "", prose_of(page))):
        path, _, anchor = link.partition("#")
        target = page.parent / path if path else page
        if link.startswith("https://"):
            continue
        if not target.exists() or (anchor and anchor not in anchors_of(target)):
            yield link


def missing_paths(page):
    for path in PATH.findall(prose_of(page)):
        top = path.partition("/")[0]
        homes = [home for home in (ROOT, ROOT / "src") if (home / top).is_dir()]
        is_made = top.startswith(("build", ".venv"))
        if homes and not is_made and not any((home / path).exists() for home in homes):
            yield path


@pytest.mark.parametrize(
    "page", [*PAGES, *sorted(ROOT.glob("tests/*/*.md"))], ids=lambda p: str(p.relative_to(ROOT))
)
def test_links_and_paths_lead_somewhere(page):
    assert [*broken_links(page), *missing_paths(page)] == []


def test_a_wrong_link_or_path_is_noticed(tmp_path):
    page = tmp_path / "a.md"
    page.write_text(
        "# A `b`, c\n[1](#a-b-c) [2](a.md#d) [3](e.md) `src/base/` `base/no.h` `src/no/`\n"
        "```sh\n# d\n```\n"
    )
    assert list(broken_links(page)) == ["a.md#d", "e.md"]
    assert list(missing_paths(page)) == ["base/no.h", "src/no/"]


def test_the_readme_lists_every_page():
    listed = re.findall(r"^\| \[.*?\]\((docs/.*?)\)", prose_of(PAGES[0]), re.M)
    assert sorted(ROOT / path for path in listed) == DOCS


def test_the_readme_shows_the_demo():
    query = re.search(r'local query=(".*")', (ROOT / "dev").read_text(encoding="utf-8"))[1]
    assert f"$ build/totum query {query}\n" in PAGES[0].read_text(encoding="utf-8")
