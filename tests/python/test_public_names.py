"""The manual names all that is public, and nothing that is gone. test_help.sh holds the command."""

import inspect
import re
from pathlib import Path

import pytest

import totum
from totum import functions

ROOT = Path(__file__).parents[2]
HEADER = (ROOT / "include" / "totum.h").read_text(encoding="utf-8")
PAGES = [ROOT / "README.md", *(ROOT / "docs").glob("*.md")]
PYTHON = {name: getattr(totum, name) for name in totum.__all__}


def text_of(*names):
    return "".join((ROOT / "docs" / f"{name}.md").read_text(encoding="utf-8") for name in names)


def words_in_code(text):
    return set(re.findall(r"[\w-]+", " ".join(re.findall(r"`([^`]+)`", text.replace("```", "`")))))


def keywords_of(function):
    parameters = inspect.signature(function).parameters.values()
    return {each.name for each in parameters if each.kind == each.KEYWORD_ONLY}


def test_every_c_function_is_documented():
    declared = set(re.findall(r"^TOTUM_API [^(]*?(\w+)\(", HEADER, re.M))
    assert "totum_query" in declared
    assert declared - words_in_code(text_of("c-api", "states", "cluster")) == set()


def test_every_documented_c_name_is_declared():
    names = set(re.findall(r"\b(?:totum|TOTUM)_\w+", text_of("c-api", "states", "cluster")))
    assert names - set(re.findall(r"\w+", HEADER)) == set()


def test_every_status_is_documented():
    statuses = re.search(r"enum totum_status \{(.*?)\}", HEADER, re.S)[1]
    codes = {name.lower() for name in re.findall(r"TOTUM_(\w+) =", statuses)} - {"ok"}
    errors = text_of("semantics").split("## Errors\n")[1].split("\n## ")[0]
    assert words_in_code(" ".join(re.findall(r"^\| (`.*?) \|", errors, re.M))) == codes


def test_the_keys_of_the_profile_are_documented():
    section = text_of("cli").split("## The profile\n")[1].split("\n## ")[0]
    documented = words_in_code(" ".join(re.findall(r"^\| (`.*?) \|", section, re.M)))
    assert documented == set(totum.query("SELECT 1").collect().profile)


@pytest.mark.parametrize("name", PYTHON)
def test_a_python_name_is_documented_with_its_members_and_keywords(name):
    value = PYTHON[name]
    names, members = {name}, [value]
    if inspect.isclass(value):
        own = [kind for kind in value.__mro__ if kind.__module__.startswith("totum")]
        public = {member for kind in own for member in vars(kind) if not member.startswith("_")}
        names |= public
        members = [getattr(value, member) for member in public]
    for member in filter(inspect.isfunction, members):
        names |= keywords_of(member)
    csv_options = text_of("csv").split("## Options\n")[1].split("\n## ")[0]
    assert names - words_in_code(text_of("python") + csv_options) == set()


def test_every_python_function_is_documented():
    reference = set(re.findall(r"^### (\w+)", text_of("functions"), re.M))
    reference |= words_in_code(" ".join(re.findall(r"Also written: .*", text_of("functions"))))
    assert set(functions.__all__) - reference - words_in_code(text_of("python")) == set()


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_every_documented_python_call_exists(page):
    calls = re.findall(r"`totum\.(\w+)\(([^`]*)\)`", page.read_text(encoding="utf-8"))
    for name, arguments in calls:
        if not re.fullmatch(r"[0-9a-f]+", arguments):  # else a zone map's field
            keywords = set(re.findall(r"(\w+)=", arguments))
            assert keywords <= set(inspect.signature(PYTHON[name]).parameters)
