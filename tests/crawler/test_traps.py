from gistmill.crawler.traps import MAX_DUPLICATE_STREAK, TrapDetector

SITE = "https://example.org/"


def test_two_patterns_that_link_to_each_other_are_both_traps():
    traps = TrapDetector()
    for number in range(MAX_DUPLICATE_STREAK + 2):
        for path in "ab":
            traps.record_page(f"{SITE}{path}?n={number}", path, [f"{SITE}a?new", f"{SITE}b?new"])
    assert traps.is_trap(f"{SITE}a?next") and traps.is_trap(f"{SITE}b?next")


def test_a_mirror_is_no_trap():
    traps = TrapDetector()
    for origin in (SITE, "https://mirror.example/"):
        for number in range(2 * MAX_DUPLICATE_STREAK):
            assert not traps.record_page(f"{origin}{number}", f"text {number}", [])


def test_a_listing_with_equal_text_and_new_links_is_no_trap():
    traps = TrapDetector()
    for number in range(2 * MAX_DUPLICATE_STREAK):
        traps.record_page(f"{SITE}list?page={number}", "same", [f"{SITE}item/{number}"])
    assert not traps.is_trap(f"{SITE}list?page=99")
