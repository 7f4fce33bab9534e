"""Index SubRip subtitles (.srt) as a transcript."""

import re
from pathlib import PurePosixPath

import gistmill

CUE = re.compile(r"^[\d:,]+ --> .*\n((?:.+\n?)+)", re.MULTILINE)


def process_subtitles(response: gistmill.Response, content: gistmill.Content) -> gistmill.Page:
    if not (cues := CUE.findall("\n".join(response.text().splitlines()))):
        raise gistmill.Unreadable("the file has no SubRip cue")
    transcript = gistmill.Block(" ".join(" ".join(cues).split()))
    return gistmill.Page(response.url, (transcript,), title=PurePosixPath(response.url).stem)


@gistmill.hookimpl
def processors():
    return {".srt": process_subtitles}
