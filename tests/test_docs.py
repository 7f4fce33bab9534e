"""The docs' examples run, and their references are true."""

import re
from dataclasses import fields
from pathlib import Path

import pytest

from gistmill.cli import COMMANDS
from gistmill.config import Config, Fetch, load_config
from tests.commands import EXAMPLES

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def read_docs_page(name):
    return (ROOT / "docs" / name).read_text(encoding="utf-8")


def extract_examples(text, language):
    return re.findall(rf"(?ms)^```{language}\n(.*?)^```", text)


def test_every_command_and_config_key_is_documented():
    keys = {field.name for field in (*fields(Config), *fields(Fetch))} - {
        "file",
        "credential_urls",
        "root_urls",
    }
    assert [
        name for name in COMMANDS if f"`gistmill {name}" not in read_docs_page("commands.md")
    ] == []
    assert [
        key for key in keys if not re.search(rf"`\[*{key}\b", read_docs_page("config.md"))
    ] == []


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere_and_configs_load(page, tmp_path):
    text = page.read_text(encoding="utf-8")
    prose = re.sub(r"`[^`\n]+`", "", text)
    links = re.findall(r"\]\((?!https?:|#)([^)#]+)", prose)
    assert [link for link in links if not (page.parent / link).exists()] == []
    for toml in extract_examples(text, "toml"):
        if re.match(r"start|index|\[(summarizer|content|fetch)", toml):
            (tmp_path / "crawl.toml").write_text(toml, encoding="utf-8")
            load_config(tmp_path / "crawl.toml")


def test_the_python_example_runs(cli, monkeypatch, capsys):
    cli("crawl", EXAMPLES / "crawl.toml", "--index", cli.index)
    monkeypatch.chdir(cli.directory)
    [example] = extract_examples(read_docs_page("commands.md"), "python")
    exec(example, {})
    assert "ferry.html#storms" in capsys.readouterr().out


def test_the_summarizer_that_the_docs_show_is_the_tested_one():
    source = (EXAMPLES / "plugins/title_words.py").read_text(encoding="utf-8")
    assert source.endswith(tuple(extract_examples(read_docs_page("plugins.md"), "python")))
