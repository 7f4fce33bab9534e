import pytest

from gistmill.analysis.sentence_quality import SentenceQuality, are_wrapped_lines, grade_sentence
from gistmill.locales import locale_for


@pytest.mark.parametrize(
    ("text", "expected_quality"),
    [
        ("The ferry leaves at dawn.", SentenceQuality.STANDALONE),
        ("The timetable is at www.example.org today.", SentenceQuality.WEAK),
        ("The ferry ---- leaves at dawn.", SentenceQuality.NON_TEXT),
        ("Ferry times and fares", SentenceQuality.FRAGMENT),
        ("This site uses cookies to count visits.", SentenceQuality.BOILERPLATE),
        ("The ferry leaves at dawn and " * 3 + "returns", SentenceQuality.WEAK),
    ],
)
def test_grades(text, expected_quality):
    locale = locale_for("en")
    assert grade_sentence(text, locale.words(text), "", locale, True) is expected_quality


@pytest.mark.parametrize(
    ("line", "expected"), [("x" * 70, True), ("x" * 69 + ".", False), ("x", False)]
)
def test_wrapped_lines_are_full_and_unterminated(line, expected):
    assert are_wrapped_lines([line] * 4) is expected
