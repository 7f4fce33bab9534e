"""Loopback servers in their own processes, for a directory or a synthetic site of any size."""

import asyncio
import random
import socket
import ssl
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path

import lxml.html
from aiohttp import web


@contextmanager
def serve_site(directory, pages=0, *, certificate="", latency=0):
    """Yield the URL of `directory`, or of `pages` synthetic pages made from its paragraphs.

    With a `certificate` it serves https, and closes each connection after one response.
    """
    command = [sys.executable, __file__, *map(str, (directory, pages, certificate, latency))]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            yield f"http{'s' * bool(certificate)}://127.0.0.1:{int(server.stdout.readline())}/"
        finally:
            server.kill()


def load_paragraphs(directory):
    trees = (lxml.html.parse(file) for file in sorted(Path(directory).rglob("*.html")))
    texts = (" ".join(p.text_content().split()) for tree in trees for p in tree.iter("p"))
    return [text.replace("<", "&lt;") for text in texts if 150 < len(text) < 700]


def build_synthetic_page(number, pages, paragraphs):
    """Five real paragraphs, under a title cut from one. It links to ten pages further down."""
    rng = random.Random(number)
    texts = rng.sample(paragraphs, 5)
    title, heading = (" ".join(text.split()[2:7]) for text in texts[:2])
    targets = [*range(10 * number + 1, min(10 * number + 11, pages)), rng.randrange(pages)]
    links = "".join(f'<li><a href="/{target or ""}">Page {target}</a>' for target in targets)
    body = f"<h1>{title}</h1><p>{texts[0]}<h2>{heading}</h2><p>{'<p>'.join(texts[1:])}"
    return f'<html lang="en"><title>{title}</title><nav><ul>{links}</ul></nav><main>{body}</main>'


def main(directory, pages, certificate, latency):
    paragraphs = load_paragraphs(directory) if pages else []

    async def handle_request(request):
        name = request.path[1:]
        await asyncio.sleep(latency)
        if not pages:
            response = web.FileResponse(Path(directory, name or "index.html"))
            if certificate:
                response.force_close()
            return response
        if name and not name.isdigit():
            raise web.HTTPNotFound
        page = build_synthetic_page(int(name or 0), pages, paragraphs)
        return web.Response(text=page, content_type="text/html")

    app = web.Application()
    app.router.add_get("/{path:(?!.*[.][.]).*}", handle_request)
    listener = socket.create_server(("127.0.0.1", 0))
    print(listener.getsockname()[1], flush=True)
    context = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH) if certificate else None
    if context:
        context.load_cert_chain(certificate)
    web.run_app(app, sock=listener, ssl_context=context, print=None, access_log=None)


if __name__ == "__main__":
    main(sys.argv[1], int(sys.argv[2]), sys.argv[3], float(sys.argv[4]))
