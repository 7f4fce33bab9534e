"""One process, through the Python functions, in CPU time for each document."""

import gc
import gzip
import json
import time
from collections import defaultdict
from contextlib import suppress
from functools import partial
from io import BytesIO

import gistmill
from benchmarks.harness import measure_time, print_row
from benchmarks.peers import create_sumy_summarizer
from gistmill.config import Content
from gistmill.page import Response
from gistmill.processors.formats import DOCX, PROCESSORS

#: Workloads are interleaved in batches of this size, so drift affects all equally.
BATCH_SIZE = 40
#: sumy's nearest algorithm to each of ours.
SUMY = {
    "centroid": ("sum_basic", "SumBasicSummarizer"),
    "graph": ("lex_rank", "LexRankSummarizer"),
    "fuzzy": ("luhn", "LuhnSummarizer"),
    "lsa": ("lsa", "LsaSummarizer"),
}


def measure_mean_times(inputs, *workloads):
    """Return each workload's mean time per input, in one pass to avoid warm caches."""

    def process_batch(work, batch):
        for item in batch:
            with suppress(gistmill.Unreadable):
                work(item)

    for work in workloads:
        process_batch(work, inputs[:1])
    gc.freeze()  # Exclude objects that other workloads loaded from garbage collection.
    totals = [0.0] * len(workloads)
    for at in range(0, len(inputs), BATCH_SIZE):
        for number, work in enumerate(workloads):
            totals[number] += measure_time(
                partial(process_batch, work, inputs[at : at + BATCH_SIZE]), time.process_time
            )
    return [total / len(inputs) for total in totals]


def load_documents(bench, name):
    with gzip.open(
        bench.get_data_path(f"summaries/{name}.jsonl.gz"), "rt", encoding="utf-8"
    ) as rows:
        return [json.loads(line) for line in rows]


def benchmark_saved_pages(bench):
    import trafilatura

    def extract(body):
        parsed = PROCESSORS["text/html"](Response("file:///", body), Content())
        parsed.classify(parsed.page)

    for name in ("wcxb", "daniel"):
        files = sorted(bench.get_data_path(f"pages/{name}/html").iterdir())
        bodies = [gzip.decompress(file.read_bytes()) for file in files]
        peer_time, whole, content = measure_mean_times(
            bodies, trafilatura.extract, gistmill.process, extract
        )
        print_row(f"Saved page to summary, `{name}`", whole, "trafilatura's extraction", peer_time)
        print_row(f"Its main content alone, `{name}`", content, "the same", peer_time)


def benchmark_formats(bench):
    import docx

    directory = bench.get_manual_directory("Debian")
    text = gzip.decompress((directory / "debian-reference.en.txt.gz").read_bytes())
    paragraphs = gistmill.process(text, media_type="text/plain").text.split("\n\n")
    document, word = docx.Document(), BytesIO()
    for paragraph in paragraphs:
        document.add_paragraph(paragraph)
    document.save(word)
    bodies = {
        "text": ("text/plain", text),
        "Markdown": ("text/markdown", "\n\n".join(paragraphs).encode()),
        "PDF": ("application/pdf", (directory / "debian-reference.en.pdf").read_bytes()),
        "DOCX": (DOCX, word.getvalue()),
    }
    for name, (media_type, body) in bodies.items():
        [seconds] = measure_mean_times([body], partial(gistmill.process, media_type=media_type))
        print_row(f"The Debian Reference as {name}, {len(body) / 1e6:.1f} MB", seconds)


def benchmark_summarizers(bench):
    from gistmill.summarizers import SUMMARIZERS

    texts = [document["text"] for document in load_documents(bench, "web_en")]
    synthetic_texts = [
        " ".join(
            f"Gauge {i} on canal {i % 37} showed {i % 91} centimetres of water after the rain."
            for i in range(count)
        )
        for count in (2000, 100_000)
    ]
    # So that the first summarizer does not pay for the others' stems.
    measure_mean_times(texts, partial(gistmill.summarize, lang="en"))
    for name in SUMMARIZERS:
        summarize = partial(gistmill.summarize, summarizer=name, lang="en")
        if name in SUMY:
            gistmill_time, peer_time = measure_mean_times(
                texts, summarize, create_sumy_summarizer(*SUMY[name])
            )
            print_row(
                f"`{name}` on `web_en`", gistmill_time, f"sumy's `{SUMY[name][1]}`", peer_time
            )
        else:
            print_row(f"`{name}` on `web_en`", *measure_mean_times(texts, summarize))
        [short], [long] = (measure_mean_times([text], summarize) for text in synthetic_texts)
        print_row(f"`{name}` on 2,000 sentences", short, "on 100,000", long)
    typical = [text for text in texts if 800 <= len(text.split()) <= 1200]
    print_row(
        f"The default on {len(typical)} pages of about 1,000 words",
        *measure_mean_times(typical, gistmill.summarize),
    )


def benchmark_scripts(bench):
    texts = defaultdict(list)
    for name in ("cnn_en", "klexikon_de", "xlsum_tr", "easc_ar", "xlsum_zh"):
        texts[name[-2:]] = [document["text"] for document in load_documents(bench, name)]
    for file in sorted(bench.get_data_path("pages/daniel/html").iterdir()):
        entry = gistmill.process(gzip.decompress(file.read_bytes()), summarizer="lead")
        if entry.lang[:2] in ("el", "ru"):
            texts[entry.lang[:2]].append(entry.text)
    japanese = sorted(bench.get_manual_directory("Debian").glob("*.ja.html"))
    texts["ja"] = [gistmill.process(file.read_bytes(), summarizer="lead").text for file in japanese]
    for lang, language_texts in texts.items():
        mean = sum(map(len, language_texts)) / len(language_texts)
        print_row(
            f"Summarize `{lang}`, {mean:,.0f} characters",
            *measure_mean_times(language_texts, gistmill.summarize),
        )
