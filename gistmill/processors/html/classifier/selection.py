"""Select the main content from the classifier's probabilities.

The training pages were labelled for reading, and few were small. Rules add the reference content
that search needs, and handle small pages.
"""

import numpy as np

from gistmill.page import TERM_LEVEL
from gistmill.processors.html.classifier.container_tree import Floats, Mask
from gistmill.processors.html.classifier.features import KINDS, Features
from gistmill.processors.html.classifier.model import Classifier
from gistmill.processors.html.layout import LINK_ONLY_DENSITY

#: The optimal threshold is half the expected F1 for a calibrated classifier. This one overestimates
#: probabilities, and this factor scored best.
THRESHOLD_FACTOR = 0.65
#: Probability thresholds for the rules below.
HIGH_PROBABILITY, MEDIUM_PROBABILITY, LOW_PROBABILITY = 0.9, 0.4, 0.1
#: The body is the smallest group that contains this fraction of the selected text.
MIN_BODY_RATIO = 0.95
#: With fewer letters of prose than this, the classifier is unreliable.
MIN_PROSE_SIZE = 300
#: A page with at most this many blocks is all content, except for marked boilerplate.
MAX_SMALL_PAGE_BLOCKS = 15
#: A page with more candidate letters is a book or manual, longer than nearly all training pages.
MIN_BOOK_SIZE = 40_000
#: The minimum fraction of code, terms and tables on a reference page.
MIN_REFERENCE_RATIO = 0.05
#: A bare document's maximum fractions of link text and of marked boilerplate.
MAX_BARE_LINK_DENSITY, MAX_BARE_BOILERPLATE_RATIO = 0.05, 0.01
#: A listing's minimum entry count, and the mean probability that distinguishes it from a menu.
MIN_LISTING_ENTRIES, MIN_LISTING_PROBABILITY = 3, 0.4


def select_main_content(features: Features, classifier: Classifier) -> Mask:
    probability = classifier.predict(features)
    selected = select_by_expected_f1(probability, features.size)
    regions, is_unlinked = features.regions, features.link_density <= LINK_ONLY_DENSITY
    is_sparse = features.size[selected & is_unlinked].sum() < MIN_PROSE_SIZE
    if len(selected) <= MAX_SMALL_PAGE_BLOCKS:
        selected = _select_on_small_page(features, selected, probability)
    elif is_sparse:
        selected |= (
            ~_find_marked_boilerplate(features) & is_unlinked & (probability > LOW_PROBABILITY)
        )

    # Footnotes are often asides, but belong to the content.
    allowed = ~(regions["peripheral"] | regions["form"]) | regions["note"]
    main = regions["main"] & allowed
    body = main if is_sparse and main.any() else _find_body(features, selected) & allowed
    entries = _find_listing_entries(features, body)
    if entries.any() and (
        is_sparse or main[entries].all() or probability[entries].mean() > MIN_LISTING_PROBABILITY
    ):
        return selected | body
    selected |= _find_reference_content(features, probability, body, main)
    return selected | (body & is_unlinked & _find_section_headings(features, selected))


def select_by_expected_f1(probability: Floats, size: Floats) -> Mask:
    """Return the blocks that increase the expected F1. Lower confidence selects more."""
    mass = probability * size
    likely = probability >= min(MEDIUM_PROBABILITY, THRESHOLD_FACTOR * probability.max())
    expected_f1 = 2 * mass[likely].sum() / (mass.sum() + size[likely].sum())
    selected: Mask = probability >= min(THRESHOLD_FACTOR * expected_f1, 0.5, probability.max())
    return selected


def _select_on_small_page(features: Features, selected: Mask, probability: Floats) -> Mask:
    """Select by markup, because the classifier accepts nearly every block of a small page."""
    regions, is_marked = features.regions, _find_marked_boilerplate(features)
    inside = regions["main"] if regions["main"].any() else ~regions["header"]
    selected = selected | (inside & ~is_marked & (features.link_density <= LINK_ONLY_DENSITY))
    if not (selected & ~is_marked & (features.levels == 0)).any():
        return selected
    is_confident = (probability > HIGH_PROBABILITY) & ~(
        regions["peripheral"] | regions["boilerplate"]
    )
    return selected & (~is_marked | is_confident | regions["main"] | regions["article"])


def _is_bare_document(features: Features) -> bool:
    """Return whether the page has no site template, like a licence or a converted file."""
    text_ratios = features.size / features.size.sum()
    return bool(
        text_ratios @ features.link_density < MAX_BARE_LINK_DENSITY
        and text_ratios[_find_marked_boilerplate(features)].sum() < MAX_BARE_BOILERPLATE_RATIO
    )


def _find_marked_boilerplate(features: Features) -> Mask:
    """Return the blocks whose markup identifies them as boilerplate."""
    names = ("peripheral", "form", "boilerplate", "ambiguous", "comments", "hidden")
    is_marked: Mask = np.any([features.regions[name] for name in names], axis=0)
    return is_marked & ~features.regions["note"]


def _find_body(features: Features, selected: Mask) -> Mask:
    """Return the smallest group with nearly all selected text, extended to a nearby headline."""
    tree, headline = features.tree, features.headline
    selected_sizes = tree.sum_by_group(selected * features.size)
    # These groups are nested, with the root first.
    groups = np.flatnonzero(selected_sizes >= MIN_BODY_RATIO * selected_sizes[0])
    headline_group = groups[tree.start[groups] <= headline][-1]
    is_near = headline_group > 0 or len(groups) <= 2
    group = headline_group if features.levels[headline] and is_near else groups[-1]
    body = np.zeros_like(selected)
    body[tree.start[group] : tree.end[group]] = True
    return body


def _find_listing_entries(features: Features, body: Mask) -> Mask:
    """Return the entries of `body` if it consists mostly of links, and otherwise none."""
    size, levels = features.size, features.levels
    entries: Mask = body & (features.link_density > 0.5) & ((levels == 0) | (levels == TERM_LEVEL))
    is_listing = entries.sum() >= MIN_LISTING_ENTRIES and size[entries].sum() > size[body].sum() / 2
    return entries if is_listing else np.zeros_like(entries)


def _find_reference_content(
    features: Features, probability: Floats, body: Mask, main: Mask
) -> Mask:
    """Return code, terms and tables, plus all body text of a manual, book or bare document."""
    size, regions = features.size, features.regions
    is_unlinked, is_possible = (
        features.link_density <= LINK_ONLY_DENSITY,
        probability > LOW_PROBABILITY,
    )
    is_row, is_code = features.kinds == KINDS["row"], features.kinds == KINDS["code"]
    is_technical = (is_code | (features.levels == TERM_LEVEL)) & is_unlinked
    is_reference: Mask = body & (is_technical | (is_row & (is_unlinked | is_possible)))
    is_reference |= is_code & regions["main"] & ~regions["comments"]

    reference_ratio = size[body & (is_technical | is_row)].sum() / np.maximum(size[body].sum(), 1)
    is_manual = (body & is_technical).any() and reference_ratio > MIN_REFERENCE_RATIO
    if is_manual or size[body & is_possible].sum() > MIN_BOOK_SIZE or _is_bare_document(features):
        is_reference |= (body & is_unlinked) | (
            (body | main) & (is_technical | is_row | is_possible)
        )
    return is_reference


def _find_section_headings(features: Features, selected: Mask) -> Mask:
    """Return the headings that are followed by a selected block."""
    is_heading = features.levels > 0
    index = np.arange(len(selected))
    following = np.minimum.accumulate(np.where(is_heading, index[-1], index)[::-1])[::-1]
    return is_heading & selected.take(following)
