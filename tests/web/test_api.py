import pytest

from gistmill.web.parameters import MAX_HITS
from tests.entries import SITE, add_entries, build_entry

ORIGIN = "https://shop.example"


def test_a_hit_has_its_summary_and_a_snippet_with_the_matches_marked(index, web):
    add_entries(
        index, build_entry("mill", "🌾 The mill grinds wheat.", title="Mill", summary="A mill.")
    )
    [hit] = web().api(q="grinding")["hits"]
    assert (hit["link"], hit["title"], hit["summary"]) == (SITE + "mill", "Mill", "A mill.")
    assert [hit["snippet"][start:end] for start, end in hit["marks"]] == ["grinds"]


def test_next_offset_leads_through_every_hit_once(index, web):
    add_entries(index, *(build_entry(f"{n}", f"Barge {n} is moored.") for n in range(25)))
    app, offset, urls = web(), 0, []
    while offset is not None:
        response = app.api(q="barge", offset=offset)
        urls += [hit["url"] for hit in response["hits"]]
        offset = response["next_offset"]
    assert sorted(urls) == sorted(f"{SITE}{n}" for n in range(25))


def test_paging_ends_at_a_fixed_depth(index, web):
    add_entries(index, *(build_entry(f"{n}", f"Barge {n}.") for n in range(MAX_HITS + 5)))
    response = web().api(q="barge", offset=MAX_HITS - 2)
    assert (len(response["hits"]), response["next_offset"]) == (2, None)


def test_the_closest_hits_and_a_spelling_are_flagged(index, web):
    add_entries(index, build_entry("mill", "The mill grinds barley."))
    response = web().api(q="mill barlye")
    assert (response["closest"], response["suggestion"]) == (False, "mill barley")
    assert web().api(q="mill xylophone")["closest"]


@pytest.mark.parametrize(
    "parameters",
    [
        {"limit": 51},
        {"limit": 0},
        {"limit": "ten"},
        {"offset": -1},
        {"offset": 500},
        {"q": "a" * 301},
    ],
)
def test_a_parameter_out_of_bounds_is_rejected_by_name(web, parameters):
    assert web().api(400, **parameters)["error"].startswith(next(iter(parameters)))


@pytest.mark.parametrize("query", ["", '"', "\x00", "* OR -", "site:", "\ufffd\u202e"])
def test_any_text_is_a_query(index, web, query):
    add_entries(index, build_entry("mill", "The mill grinds barley."))
    assert web().api(q=query)["hits"] == []


@pytest.mark.parametrize("url", ["javascript://%0Aalert(1)", "file:///srv/mill.html"])
def test_only_a_web_url_is_given_as_a_link(index, web, url):
    add_entries(index, build_entry(url, "The mill grinds wheat."))
    assert web().api(q="mill")["hits"][0]["link"] is None


@pytest.mark.parametrize(
    ("access", "is_shown"),
    [
        ({}, True),
        ({"origins": [ORIGIN]}, True),
        ({"api_only": True}, False),
        ({"host": "0.0.0.0"}, False),
        ({"names": ["search.example"]}, False),
    ],
)
def test_private_entries_need_the_token_and_a_published_api_never_has_them(
    index, web, access, is_shown
):
    add_entries(index, build_entry("pay", "Salaries rise in April.", private=True))
    app = web(**access)
    app.client.get("/api/search", query_string={"token": "wrong"})
    assert not any(
        app.api(q=query)[key]
        for query in ("salaries", "salaires")
        for key in ("hits", "suggestion")
    )
    app.client.get("/api/search", query_string={"token": app.access.token})
    assert bool(app.api(q="salaries")["hits"]) == is_shown
    assert bool(app.api(q="salaires")["suggestion"]) == is_shown


def test_only_listed_origins_may_read_the_api_and_none_the_inspector(web):
    def get_allowed_origin(app, origin, path="/api/search"):
        return app.client.get(path, headers={"Origin": origin}).access_control_allow_origin

    app = web(origins=["HTTPS://Shop.example:443/"])
    assert (
        get_allowed_origin(app, ORIGIN)
        == get_allowed_origin(app, ORIGIN, "/api/search?limit=0")
        == ORIGIN
    )
    assert get_allowed_origin(app, ORIGIN + ".evil.example") is None
    assert get_allowed_origin(app, ORIGIN, "/browse") is None
    assert get_allowed_origin(web(), ORIGIN) is None
    assert get_allowed_origin(web(origins=["*"]), ORIGIN) == ORIGIN
    assert "Origin" in app.client.get("/api/search").vary


def test_public_errors_do_not_reveal_the_index_location(index, web, tmp_path):
    app = web(api_only=True)
    index.close()
    (tmp_path / "gistmill.db").write_text("no longer an index" * 100)
    assert app.api(503, q="mill") == {"error": "Search is unavailable."}
