"""Apply the `select`, `remove` and `fields` expressions of a config."""

from collections.abc import Iterable, Mapping
from functools import cache

from lxml import etree

from gistmill.config import Content
from gistmill.errors import ConfigError
from gistmill.processors.cleaning import clean_text
from gistmill.processors.html.segmenter import get_rendered_text
from gistmill.processors.html.tree import Element

#: No CSS selector starts like this. A function call, such as `count(//p)`, is XPath too.
_XPATH_STARTS = ("/", "./", "(")


def validate_selectors(content: Content) -> None:
    """Raise ConfigError for the first expression that is neither CSS nor XPath."""
    settings = [("select", expression) for expression in content.select]
    settings += [("remove", expression) for expression in content.remove]
    settings += [(f"fields.{name}", expression) for name, expression in content.fields.items()]
    for key, expression in settings:
        try:
            # An unknown XPath function or variable is only noticed when it is evaluated.
            _evaluate_expression(etree.Element("html"), expression)
        except ConfigError as error:
            raise ConfigError(f"content.{key}: {error}") from None


def find_elements(root: Element, expressions: Iterable[str]) -> list[Element]:
    """Return the elements that match any of `expressions`."""
    found = [node for expression in expressions for node in _evaluate_expression(root, expression)]
    return [node for node in found if isinstance(node, Element)]


def find_outermost(root: Element, expressions: Iterable[str]) -> list[Element]:
    """Return the matching elements in document order, excluding nested matches."""
    matched, found = set(find_elements(root, expressions)), []
    walker = etree.iterwalk(root, events=("start",))
    for _, element in walker if matched else ():
        if element in matched:
            found.append(element)
            walker.skip_subtree()
    return found


def remove_elements(root: Element, expressions: Iterable[str]) -> None:
    """Clear the matching elements. Each remains as a boundary between adjacent texts."""
    for element in find_elements(root, expressions):
        element.clear(keep_tail=True)


def extract_fields(root: Element, expressions: Mapping[str, str]) -> dict[str, str | list[str]]:
    """Return each field's value, or list of values. Fields without a match are omitted."""
    found: dict[str, str | list[str]] = {}
    for name, expression in expressions.items():
        if values := [
            value for value in map(_format_value, _evaluate_expression(root, expression)) if value
        ]:
            found[name] = values if len(values) > 1 else values[0]
    return found


def _format_value(node: object) -> str:
    if isinstance(node, Element):
        return get_rendered_text(node) or clean_text(node.get("content", ""))
    if isinstance(node, float):
        return "" if node != node else f"{node:.15g}"
    return str(node).lower() if isinstance(node, bool) else clean_text(str(node))


def _evaluate_expression(root: Element, expression: str) -> list[object]:
    try:
        result = _compile_expression(expression)(root)
    except (etree.XPathError, ValueError) as error:
        raise ConfigError(f"{expression!r} is not a CSS selector or XPath: {error}") from None
    return result if isinstance(result, list) else [result]


@cache
def _compile_expression(expression: str) -> etree.XPath:
    from cssselect import HTMLTranslator, SelectorError

    path = expression.strip()
    if not path.startswith(_XPATH_STARTS):
        try:
            path = HTMLTranslator().css_to_xpath(path)
        except SelectorError as error:
            if not path.partition("(")[0].replace("-", "").isalpha() or "(" not in path:
                raise ValueError(error) from None
    return etree.XPath(path, smart_strings=False)
