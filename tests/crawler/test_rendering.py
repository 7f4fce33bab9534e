"""Crawls that load pages in real Chromium."""

import json
import os
import shutil
import signal
import subprocess
from pathlib import Path

import pytest

from tests.servers import wait_until
from tests.sites import StubResponse, build_html

REACT_BUILD = Path(__file__).with_name("react_site") / "dist"
AUTO = '[fetch]\nrender = "auto"\n'
TEXT = "The ferry sails to Skerry twice a day in summer, and carries the mail."


@pytest.fixture(autouse=True)
def require_browser():
    pytest.importorskip("playwright", reason="run `uv sync --extra browser`")
    if not shutil.which("chromium"):
        pytest.skip("chromium is not on PATH")


def build_shell(script):
    show = "const show = (text) => (root.innerHTML = `<p>${text}</p>`);"
    return f'<!doctype html><div id="root"></div><script type="module">{show}{script}</script>'


def build_json(value):
    return StubResponse(json.dumps(value), headers={"Content-Type": "application/json"})


def list_browser_processes(tag):
    """Return the ids of the Chromium processes that have `tag` in their environment."""
    found = subprocess.run(["pgrep", "chromium"], capture_output=True, text=True, check=False)
    command = ["grep", "-ls", tag, *(f"/proc/{pid}/environ" for pid in found.stdout.split()), "-"]
    paths = subprocess.run(command, input="", capture_output=True, text=True, check=False).stdout
    return [int(Path(path).parent.name) for path in paths.split()]


def test_a_react_site_is_crawled_through_its_rendered_links_and_recrawled_despite_etags(cli, serve):
    if not REACT_BUILD.exists():
        pytest.skip(f"run `npm ci && npm run build` in {REACT_BUILD.parent}")
    [script] = (REACT_BUILD / "assets").iterdir()
    shell = StubResponse((REACT_BUILD / "index.html").read_text(), headers={"ETag": '"1"'})
    site = serve(
        {
            "/": shell,
            "/ferry": shell,
            "/static": build_html("This page needs no browser."),
            f"/assets/{script.name}": StubResponse(
                script.read_bytes(), headers={"Content-Type": "text/javascript"}
            ),
            "/api/": build_json(
                {"title": "Skerry", "paragraphs": [TEXT], "links": ["/ferry", "/static"]}
            ),
            "/api/ferry": build_json(
                {"title": "Ferry", "paragraphs": [f"Old. {TEXT}"], "links": []}
            ),
        }
    )
    assert 'render = "auto"' in cli.crawl(site.url).stderr
    assert cli.crawl(site.url, toml=AUTO).counts == {"indexed": 3}
    assert (cli.entries()[site.url].title, cli.entries()[site.url].summary) == ("Skerry", TEXT)
    assert site.fetched_paths.count(f"/assets/{script.name}") == 1

    site["/api/ferry"] = build_json({"title": "Ferry", "paragraphs": [f"New. {TEXT}"], "links": []})
    assert cli.crawl(site.url, toml=AUTO).counts == {"indexed": 1, "unchanged": 2}
    site["/api/ferry"] = StubResponse(status=500)
    assert cli.crawl(site.url, toml=AUTO).counts == {"failed": 1, "unchanged": 2}
    assert f"New. {TEXT}" in cli.entries()[f"{site.url}ferry"].text


def test_delayed_posted_and_shadow_content_and_script_redirects_are_followed(cli, serve):
    shadow = f"root.attachShadow({{mode: 'open'}}).innerHTML = '<p>Shadow. {TEXT}</p>'"
    site = serve(
        {
            "/": build_html("Home.", "/late", "/post", "/shadow", "/old", "/always"),
            "/late": build_shell(f"setTimeout(() => show('Late. {TEXT}'), 900)"),
            "/post": build_shell(
                "show(await (await fetch('/q', {method: 'POST', body: 'x'})).text())"
            ),
            "/q": lambda request: f"{request.command}. {TEXT}",
            "/shadow": build_shell(shadow),
            "/old": build_shell("location.href = '/new'"),
            "/new": build_html("Moved here."),
            "/always": f"<p>{TEXT}</p>" + build_shell(f"show('Added. {TEXT}')"),
        }
    )
    cli.crawl(site.url, toml=AUTO + '[[rule]]\nmatch = "/always"\nrender = "always"')
    texts = {url.removeprefix(site.url): entry.text for url, entry in cli.entries().items()}
    assert texts.keys() == {"", "late", "post", "shadow", "new", "always"}
    assert [texts[path].split(".")[0] for path in ("late", "post", "shadow")] == [
        "Late",
        "POST",
        "Shadow",
    ]
    assert "Added" in texts["always"]


def test_a_page_loads_only_what_the_crawl_allows(cli, serve, tmp_path):
    (secret_file := tmp_path / "secret.txt").write_text("classified")
    other = serve({"*": StubResponse("ok", headers={"Content-Type": "text/plain"})})
    script = f"""
        document.body.insertAdjacentHTML("beforeend", `<img src="{other.url}image">
            <iframe src="{other.url}frame"></iframe><video src="{other.url}video"></video>
            <a download href="/download" id="link"></a>`);
        link.click();
        link.remove();
        new WebSocket("ws://127.0.0.1:{other.port}/socket");
        const load = (url) => fetch(url).then((response) => response.text(), () => "refused");
        const urls = ["/own", "/hop", "{secret_file.as_uri()}", "/logout"];
        show((await Promise.all(urls.map(load))).join(" ") + ". {TEXT}");"""
    site = serve(
        {
            "/": build_shell(script),
            "/own": lambda request: f"own {request.headers['X-Api-Key']}",
            "/hop": StubResponse(status=302, headers={"Location": f"{other.url}data"}),
        }
    )
    cli.crawl(site.url, toml=AUTO + 'headers = { X-Api-Key = "k3y-0f-the-harbour" }')
    entry = cli.entries()[site.url]
    assert (entry.text, entry.private) == (f"own ok refused refused. {TEXT}", True)
    assert [(r.path, r.headers["X-Api-Key"]) for r in other.requests] == [("/data", None)]
    assert sorted(site.fetched_paths) == ["/", "/hop", "/own"]


def test_a_spinning_page_and_a_crashed_browser_fail_alone_and_keep_their_entries(cli, serve):
    pages = {f"/{name}": build_shell(f"show('{name} {TEXT}')") for name in ("spin", "crash")}
    site = serve({"/": build_html("Home.", *pages), **pages})
    toml, tag = AUTO + "timeout = 12\nper_host = 1", f"crawl-{site.port}"
    assert cli.crawl(site.url, toml=toml).counts == {"indexed": 3}

    def kill_browser(request):
        site["/kill"] = ""  # A retry of this request must not kill the next browser.
        for pid in list_browser_processes(tag):
            os.kill(pid, signal.SIGKILL)

    site.update({"/spin": build_shell("while (true);"), "/crash": build_shell("fetch('/kill')")})
    site.update({"/": build_html("Home.", "/crash", "/spin", "/new"), "/kill": kill_browser})
    site["/new"] = build_shell(f"show('{TEXT}')")
    cli.crawl(site.url, toml=toml, env={"TAG": tag})
    assert "browser failed" in cli.get_record(f"{site.url}crash").reason
    assert "timed out" in cli.get_record(f"{site.url}spin").reason
    assert all(TEXT in cli.entries()[site.url + name].text for name in ("spin", "crash", "new"))
    wait_until(lambda: not list_browser_processes(tag))


def test_no_browser_outlives_a_killed_crawl(cli, serve):
    site = serve({"/": build_shell("await fetch('/started'); while (true);"), "/started": ""})
    tag = f"crawl-{site.port}"
    with cli.start("crawl", cli.write_config(site.url, toml=AUTO), env={"TAG": tag}) as crawl:
        wait_until(lambda: "/started" in site.fetched_paths)
        assert list_browser_processes(tag)
        crawl.kill()
    wait_until(lambda: not list_browser_processes(tag))


def test_a_missing_browser_is_a_config_error(cli, serve):
    result = cli.crawl(serve().url, toml=AUTO + 'browser = "no-such-browser"')
    assert (result.status, "no-such-browser" in result.stderr) == (2, True)
