"""The Markdown processor: CommonMark with GitHub's tables, footnotes and front matter.

The source is rendered to HTML and segmented like a web page, which handles embedded HTML too. The
whole file is main content, so the classifier does not run.
"""

import re
import tomllib
from collections import Counter
from functools import cache
from itertools import pairwise

import yaml
from markdown_it import MarkdownIt
from markdown_it.token import Token
from mdit_py_plugins.admon import admon_plugin

from gistmill.config import Content
from gistmill.errors import Unreadable
from gistmill.page import Page, Response
from gistmill.processors.cleaning import clean_text, get_declared_language, parse_iso_date
from gistmill.processors.html.links import extract_links
from gistmill.processors.html.segmenter import segment_text
from gistmill.processors.html.tree import parse_html
from gistmill.processors.limits import MAX_MARKDOWN_BYTES, decode_text_body
from gistmill.processors.text import infer_title

#: markdown-it recurses, and drops whatever lies deeper. A list takes two levels.
MAX_NESTING = 100

_FRONT_MATTER = re.compile(
    r"\s*(---|\+\+\+)[ \t]*\n(?=\s*(?:#|[\w\"'.-]+ *[:=]))(.*?)\n(?:\1|\.\.\.)[ \t]*$", re.S | re.M
)
_SETTING = re.compile(r"^([\w-]+)[ \t]*[:=][ \t]*(.*)", re.MULTILINE)
#: It reads every scalar as a string, so that `lang: no` is Norwegian.
_YAML_LOADER = yaml.BaseLoader
#: A footnote definition would otherwise be parsed as a link reference definition.
_FOOTNOTE = re.compile(r"^\[\^[\w-]+\]:[ \t]*", re.MULTILINE)
#: Footnote references, and the labels of GitHub's alerts and task lists.
_MARKER = re.compile(r"\[\^[\w-]+\]|^\s*\[(?:![A-Z]+|[ xX])\]")
_EXPLICIT_ANCHOR = re.compile(r"\{#([\w.:-]+)\}\s*$")
_GENERATOR_SYNTAX = re.compile(
    r"""(?P<code>^[ \t]*(?P<fence>```+|~~~+)(?s:.*?)(?:^[ \t]*(?P=fence)|\Z)|`[^`\n]+`)
    | \{\{[^{}]{0,500}\}\} | \{%[^{}]{0,500}%\}  # Liquid, Jinja and Hugo
    | \{(?::|\ ?\.[a-z])[^{}\n]{0,200}\}         # An attribute list
    | ^[ \t]*(?::::|///).*                       # A container's fence""",
    re.MULTILINE | re.VERBOSE,
)
_NOT_IN_SLUG = re.compile(r"[^\w\- ]")


def process(response: Response, content: Content) -> Page:
    source = decode_text_body(response, MAX_MARKDOWN_BYTES).replace("\0", "")
    source = source.replace("\r\n", "\n").replace("\r", "\n")
    settings, source = _split_front_matter(source)
    root = parse_html(f"<body>{_render_html(source)}")
    blocks = tuple(block for text in segment_text(root).blocks for block in text.to_blocks())
    headline = next((block.text for block in blocks if block.level == 1), "")
    return Page(
        url=response.url,
        blocks=blocks,
        title=settings.get("title") or headline or infer_title(blocks),
        lang=get_declared_language(response, settings.get("lang"), settings.get("language")),
        description=settings.get("description", ""),
        published=parse_iso_date(settings.get("date", "")),
        modified=parse_iso_date(settings.get("lastmod") or settings.get("updated", "")),
        media_type=response.media_type,
        links=extract_links(root, response.url) if response.followed else (),
    )


def _split_front_matter(source: str) -> tuple[dict[str, str], str]:
    """Return the front matter's top-level values, and the remaining source."""
    if not (block := _FRONT_MATTER.match(source)):
        return {}, source
    try:
        values = tomllib.loads(block[2]) if block[1] == "+++" else yaml.load(block[2], _YAML_LOADER)
    except tomllib.TOMLDecodeError, yaml.YAMLError, RecursionError:
        values = dict(_SETTING.findall(block[2]))  # Such as a title with an unquoted colon.
    if not (values and isinstance(values, dict)):
        return {}, source
    scalars = ((key, value) for key, value in values.items() if not isinstance(value, list | dict))
    return {key.lower(): clean_text(str(value)) for key, value in scalars}, source[block.end() :]


def _strip_generator_syntax(source: str) -> str:
    """Remove template tags, attribute lists and container fences, except in code."""
    return _GENERATOR_SYNTAX.sub(lambda match: match["code"] or "", source)


def _render_html(source: str) -> str:
    parser = _create_parser()
    tokens = parser.parse(_FOOTNOTE.sub("\n", _strip_generator_syntax(source)))
    if any(token.level >= MAX_NESTING - 1 for token in tokens):
        raise Unreadable(f"the file nests lists or quotes more than {MAX_NESTING} deep")
    slugs: Counter[str] = Counter()
    for previous, token in pairwise(tokens):
        words = [child for child in token.children or () if child.type in ("text", "code_inline")]
        for child in words:
            if child.type == "text":
                child.content = _MARKER.sub("", child.content)
        if previous.type == "heading_open" and words:
            previous.attrSet("id", _extract_anchor(words, slugs))
    return str(parser.renderer.render(tokens, parser.options, {}))


def _extract_anchor(words: list[Token], slugs: Counter[str]) -> str:
    """Return a heading's explicit {#name}, removing it from the text, or its GitHub slug."""
    if explicit := _EXPLICIT_ANCHOR.search(words[-1].content):
        words[-1].content = words[-1].content[: explicit.start()]
        return explicit[1]
    text = "".join([word.content for word in words]).strip()
    slug = _NOT_IN_SLUG.sub("", text.lower()).replace(" ", "-")
    slugs[slug] += 1
    return slug if slugs[slug] == 1 else f"{slug}-{slugs[slug] - 1}"


@cache
def _create_parser() -> MarkdownIt:
    parser = MarkdownIt("commonmark", {"maxNesting": MAX_NESTING})
    return parser.enable(["table", "strikethrough"]).use(admon_plugin)
