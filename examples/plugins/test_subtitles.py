import pytest

import gistmill
from examples.plugins import subtitles

SUBTITLES = """1
00:00:01,000 --> 00:00:03,000
The ferry leaves

2
00:00:03,000 --> 00:00:05,000
the harbour at dawn.
"""


def process_subtitles(text):
    return gistmill.process(text, "file:///ferry.srt", media_type="", plugins=[subtitles])


def test_cues_are_joined_into_sentences():
    entry = process_subtitles(SUBTITLES)
    assert (entry.title, entry.summary) == ("ferry", "The ferry leaves the harbour at dawn.")


def test_a_file_without_cues_is_unreadable():
    with pytest.raises(gistmill.Unreadable, match="no SubRip cue"):
        process_subtitles("Not subtitles.")
