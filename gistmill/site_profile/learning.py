"""Learn templates from the observations of a site's pages."""

import re
from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Iterator, Sequence, Set
from hashlib import sha256

from gistmill.site_profile.template import (
    MIN_PAGER_LINKS,
    Boilerplate,
    Observation,
    ObservedBlock,
    Template,
    hash_text,
)
from gistmill.site_profile.titles import find_title_affixes

#: The distinct pages that a template needs, and on how many of them a text counts as recurring.
MIN_PAGES, MIN_RECURRENCES = 4, 3
#: A block or a container is common if this fraction of a template's pages has it.
MIN_COMMON_RATIO = 0.7
#: A content container must hold all the content on this fraction of the pages that have it.
MIN_COMPLETE_RATIO = 0.85
#: A common container is not content if the classifier selects under this fraction of its text,
#: and under this fraction of the pages have prose of their own in it.
MAX_SELECTED_RATIO, MAX_OWN_PROSE_RATIO = 0.3, 0.2
#: It is also a menu if links that recur on other pages are over this fraction of its text.
MIN_MENU_RATIO = 0.4
MAX_PAGER_BLOCKS = 4
#: Pages are copies, such as versions or print views, if they share this fraction of their text.
MIN_COPY_OVERLAP = 0.6


def learn_templates(observations: Sequence[Observation]) -> Iterator[Template]:
    """Yield a template for each large enough group of pages with the same content container."""
    by_media_type = defaultdict(list)
    for observation in observations:
        by_media_type[observation.media_type].append(observation)
    for group in by_media_type.values():
        pages = _drop_copies(group)
        recurring = _find_frequent((_get_hashes(page) for page in pages), MIN_RECURRENCES).keys()
        while (content_path := _find_content_path(pages, recurring)) is not None:
            members = [page for page in pages if content_path in page.unique_paths]
            yield _build_template(members, content_path)
            pages = [page for page in pages if content_path not in page.unique_paths]


def _drop_copies(pages: Sequence[Observation]) -> list[Observation]:
    """Keep one of each set of copies, so that their shared content does not count as recurring."""
    common = _find_frequent(map(_get_hashes, pages), MIN_COMMON_RATIO * len(pages))
    originals: list[tuple[Observation, str, dict[int, int]]] = []
    for page in pages:
        sizes = {block.text_hash: block.char_count for block in page.blocks if block.is_selected}
        own_sizes = {
            text_hash: size for text_hash, size in sizes.items() if text_hash not in common
        }
        title = re.sub(r"\d+(?:\.\d+)+|\bv\d+", "", page.title)
        # Common blocks show a copy only if the titles agree too, as in the versions of one page.
        if not any(
            _has_overlap(own_sizes, other) or (title == other_title and _has_overlap(sizes, other))
            for _, other_title, other in originals
        ):
            originals.append((page, title, sizes))
    return [page for page, _, _ in originals]


def _has_overlap(sizes: dict[int, int], other: dict[int, int]) -> bool:
    shared_size = sum(size for text_hash, size in sizes.items() if text_hash in other)
    return shared_size > MIN_COPY_OVERLAP * sum(sizes.values())


def _find_content_path(pages: Sequence[Observation], recurring: Set[int]) -> int | None:
    """Return the deepest container that holds all the content of most pages, if there is one."""
    page_counts = _find_frequent((page.unique_paths for page in pages), MIN_PAGES)
    complete_counts: Counter[int] = Counter()
    tested_counts: Counter[int] = Counter()
    depths: dict[int, int] = {}
    for page in pages:
        own = [b for b in page.blocks if b.is_selected and b.text_hash not in recurring]
        if content := [block for block in own if block.is_prose] or own:
            depths |= {path: depth for depth, path in enumerate(content[0].paths)}
            tested_counts.update(page.unique_paths)
            complete_counts.update(page.unique_paths.intersection(*(b.paths for b in content)))
    candidates = [
        path
        for path, count in complete_counts.items()
        if path in page_counts
        and count >= max(MIN_RECURRENCES, MIN_COMPLETE_RATIO * tested_counts[path])
    ]
    # Every page has a root and a body, so only deeper containers can tell templates apart.
    specific = [path for path in candidates if depths[path] > 1]
    max_count = max((page_counts[path] for path in specific or candidates), default=0)
    frequent = [
        p for p in specific or candidates if page_counts[p] >= MIN_COMPLETE_RATIO * max_count
    ]
    return max(frequent, key=lambda path: (depths[path], path), default=None)


def _build_template(pages: Sequence[Observation], content_path: int) -> Template:
    block_counts = _find_frequent(map(_get_hashes, pages), MIN_RECURRENCES)
    common = {
        block.text_hash: Boilerplate(block.excerpt, block_counts[block.text_hash])
        for page in pages
        for block in page.blocks
        if block_counts.get(block.text_hash, 0) >= MIN_COMMON_RATIO * len(pages)
    }
    texts = ({*page.sentence_hashes, hash_text(page.description)} for page in pages)
    link_sets = (
        {text for b in page.blocks if content_path in b.paths for text in b.link_texts}
        for page in pages
    )
    title_prefix, title_suffix = find_title_affixes([page.title for page in pages])
    identity = repr((pages[0].media_type, content_path, sorted(common), title_prefix, title_suffix))
    return Template(
        id=sha256(identity.encode()).hexdigest()[:12],
        media_type=pages[0].media_type,
        page_count=len(pages),
        content_path=content_path,
        excluded_paths=_find_excluded_paths(pages, content_path, block_counts.keys()),
        common_blocks=common,
        boilerplate_hashes=_find_boilerplate_hashes(
            pages, content_path, common.keys(), block_counts.keys()
        ),
        recurring_hashes=frozenset({*block_counts, *_find_frequent(texts, MIN_RECURRENCES)}),
        title_prefix=title_prefix,
        title_suffix=title_suffix,
        document_frequencies=_find_frequent((page.term_hashes for page in pages), 2),
        pager_links=frozenset(_find_frequent(link_sets, MIN_COMMON_RATIO * len(pages))),
    )


def _find_excluded_paths(
    pages: Sequence[Observation], content_path: int, recurring: Set[int]
) -> frozenset[int]:
    """Return the common containers inside the content that hold navigation, not own content."""
    sizes: Counter[int] = Counter()
    selected_sizes: Counter[int] = Counter()
    menu_sizes: Counter[int] = Counter()
    path_sets, prose_path_sets = [], []
    for page in pages:
        blocks = [block for block in page.blocks if content_path in block.paths]
        for block in blocks:
            menu_size = sum(map(len, block.link_texts)) * (block.text_hash in recurring)
            for path in block.paths:
                menu_sizes[path] += menu_size
                sizes[path] += block.char_count
                selected_sizes[path] += block.char_count * block.is_selected
        path_sets.append({path for block in blocks for path in block.paths})
        own_prose = (
            block for block in blocks if block.is_prose and block.text_hash not in recurring
        )
        prose_path_sets.append({path for block in own_prose for path in block.paths})
    prose_paths = _find_frequent(prose_path_sets, MAX_OWN_PROSE_RATIO * len(pages))
    rejected = {
        path
        for path in _find_frequent(path_sets, MIN_COMMON_RATIO * len(pages))
        if selected_sizes[path] < MAX_SELECTED_RATIO * sizes[path]
        or menu_sizes[path] > MIN_MENU_RATIO * sizes[path]
    }
    return frozenset((rejected | _find_pager_paths(pages)) - prose_paths.keys() - {content_path})


def _find_pager_paths(pages: Sequence[Observation]) -> set[int]:
    """Return the small containers with the same links on most pages, such as "Up" and "Next"."""

    def find_links(page: Observation) -> set[tuple[int, str]]:
        block_counts = Counter(path for block in page.blocks for path in block.paths)
        return {
            (path, link_text)
            for block in page.blocks
            for link_text in block.link_texts
            for path in block.paths
            if path in page.unique_paths and block_counts[path] <= MAX_PAGER_BLOCKS
        }

    common_links = _find_frequent(map(find_links, pages), MIN_COMMON_RATIO * len(pages))
    link_counts = Counter(path for path, _ in common_links)
    return {path for path, count in link_counts.items() if count >= MIN_PAGER_LINKS}


def _find_boilerplate_hashes(
    pages: Sequence[Observation], content_path: int, common: Set[int], recurring: Set[int]
) -> frozenset[int]:
    """Return the common blocks that surround the content, as opposed to being shared content."""
    own_paths = {b.paths[-1] for page in pages for b in page.blocks if b.text_hash not in recurring}
    votes: Counter[int] = Counter()
    for page in pages:
        own = [i for i, block in enumerate(page.blocks) if block.text_hash not in recurring]
        prose = [index for index in own if page.blocks[index].is_prose] or own or [0]
        for index, block in enumerate(page.blocks):
            if block.text_hash in common and content_path in block.paths:
                is_leading = bool(own) and index < own[0]
                is_outside = not prose[0] <= index <= prose[-1] and _is_set_apart(block, own_paths)
                votes[block.text_hash] += 1 if is_leading or is_outside else -1
    return frozenset(text_hash for text_hash, vote in votes.items() if vote > 0)


def _is_set_apart(block: ObservedBlock, own_paths: Set[int]) -> bool:
    """Return whether `block` has markup that no own text has, or the classifier rejects it."""
    return not block.is_selected or (block.is_prose and block.paths[-1] not in own_paths)


def _get_hashes(page: Observation) -> set[int]:
    return {block.text_hash for block in page.blocks}


def _find_frequent[T: Hashable](sets: Iterable[Set[T]], min_count: float) -> dict[T, int]:
    counts = Counter(item for items in sets for item in items)
    return {item: count for item, count in counts.items() if count >= min_count}
