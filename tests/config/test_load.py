import re
from pathlib import Path

import pytest

import gistmill
from gistmill import ConfigError
from gistmill.config import load_config
from gistmill.entry import Budget
from gistmill.pipeline import Pipeline


@pytest.fixture
def load(tmp_path):
    def load(text, **flags):
        (tmp_path / "crawl.toml").write_bytes(text.encode() if isinstance(text, str) else text)
        config = load_config(tmp_path / "crawl.toml", **flags)
        Pipeline(config)
        return config

    return load


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('strat = ["x"]', "'strat'; did you mean 'start'"),
        ("[fetch]\nmax_page = 5", "fetch key 'max_page'; did you mean 'max_pages'"),
        ("[fetch]\nmax_pages = 0", "fetch.max_pages"),
        ('[fetch]\ntimeout = "soon"', "fetch.timeout"),
        ('[summarizer]\nname = "centriod"', "did you mean 'centroid'"),
        ('[summarizer]\nname = "lsa"\nselection = "muray"', "did you mean 'murray'"),
        ("[summarizer]\nmax_char = 100", "did you mean 'max_chars'"),
        ("[summarizer]\nmax_chars = -1", "summarizer.max_chars"),
        ('[[rule]]\nmatch = "*"\nsummarizer = "grap"', "did you mean 'graph'"),
        ("[[rule]]\nstore = false", "rule.match is missing"),
        ('[rule]\nmatch = "*"', "[[rule]]"),
        ('[content]\nremove = ["p["]', "p["),
        ('lang = "zz"', "zz"),
        ('plugins = ["missing.py"]', "missing.py"),
        ("[plugin.recipes]\nx = 1", "recipes"),
        ("start = [", "not valid TOML"),
        ("start = []".encode("utf-16"), "UTF-8"),
    ],
)
def test_a_config_error_is_one_line_that_names_the_file_and_the_cause(load, text, message):
    with pytest.raises(ConfigError, match=rf"^\S*crawl\.toml: .*{re.escape(message)}.*$"):
        load(text)


def test_a_config_as_windows_saves_it_reads_the_same(load):
    text = 'start = "docs"\n\n[summarizer]\nname = "lsa"\n'
    assert load("\ufeff" + text.replace("\n", "\r\n").replace("lsa", "LSA")) == load(text)


def test_paths_start_from_the_configs_directory(load, tmp_path):
    config = load('start = ["docs", "https://example.org/"]')
    assert config.start == (str(tmp_path / "docs"), "https://example.org/")
    assert config.index == str(tmp_path / "gistmill.db")


RULES = """
[summarizer]
name = "lsa"
selection = "murray"
max_chars = 200
[content]
remove = [".ad"]
[[rule]]
match = "*/blog/*"
summarizer = { name = "graph", max_words = 20 }
content = { select = "article" }
[[rule]]
match = "*/über/*"
summarizer = { weighting = "binary" }
"""


def test_a_rule_inherits_unset_keys(load):
    config = load(RULES)
    blog, metadata = (config.get_rule(f"http://h/{path}/") for path in ("blog", "%C3%BCber"))
    assert (str(blog.summarizer), blog.summarizer.budget) == ("graph", Budget(200, 20))
    assert (blog.content.select, blog.content.remove) == (("article",), (".ad",))
    assert str(metadata.summarizer) == "lsa:selection=murray,weighting=binary"


def test_flags_override_every_rule_and_a_budget_replaces_the_whole_budget(load):
    config = load(RULES, summarizer="lead", max_sentences=2)
    assert {(str(r.summarizer), r.summarizer.budget) for r in config.rules} == {
        ("lead", Budget(max_sentences=2))
    }


def test_every_commented_line_of_the_template_is_valid(load):
    template = (Path(gistmill.__file__).parent / "config/template.toml").read_text()
    uncommented = re.sub(r"(?m)^# (?=\w+ = |\[\[)(?!plugins)", "", template)
    assert load(uncommented).fetch.max_time == 3600
