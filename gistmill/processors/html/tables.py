"""Distinguish data tables from layout tables."""

from itertools import islice

from gistmill.processors.cleaning import CELL_SEPARATOR
from gistmill.processors.html.layout import Layout, TextBlock
from gistmill.processors.html.tree import Element

#: In a table without a header, a longer cell is prose.
_MAX_PLAIN_CELL_CHARS = 160
#: In a table with a header, a cell with more blocks is a layout column.
_MAX_HEADED_CELL_BLOCKS = 8


def join_row(layout: Layout, index: int) -> None:
    """Merge the blocks of the <tr> at container `index` into one, if it is a data row."""
    row = layout.containers[index]
    if row.end - row.start > _MAX_HEADED_CELL_BLOCKS * len(row.element):
        return
    blocks, descendants = layout.blocks[row.start :], layout.containers[index + 1 :]
    cells = [
        layout.blocks[container.start : container.end]
        for container in descendants
        if container.parent == index
    ]
    if sum(map(len, cells)) < len(blocks) or any(block.kind == "row" for block in blocks):
        return
    if not _is_data_row(row.element, cells, layout.has_header_row):
        return
    text = CELL_SEPARATOR.join([" ".join([block.text for block in cell]) for cell in cells])
    joined = TextBlock(" ".join(text.split()), "row", 0, blocks[0].anchor, index)
    for block in blocks:
        joined.link_chars += block.link_chars
        joined.link_count += block.link_count
        joined.image_count += block.image_count
        joined.control_count += block.control_count
    layout.blocks[row.start :] = [joined]
    del layout.containers[index + 1 :]
    row.end = row.start + 1
    for offset in range(1, min(joined.link_count, len(layout.links)) + 1):
        block_index, href, link_text = layout.links[-offset]
        layout.links[-offset] = min(block_index, row.start), href, link_text


def _is_data_row(
    row: Element, cells: list[list[TextBlock]], has_header_row: dict[Element, bool]
) -> bool:
    table = next(row.iterancestors("table"), None)
    if len(row) < 2 or table is None or table.get("role") in ("presentation", "none"):
        return False
    if any(0 < block.level <= 2 for cell in cells for block in cell):
        return False
    if table not in has_header_row:
        has_header_row[table] = _has_header(table)
    if has_header_row[table] or row[0].tag == "th":
        return True
    return len(cells) > 1 and all(
        len(cell) == 1 and cell[0].kind != "code" and len(cell[0].text) <= _MAX_PLAIN_CELL_CHARS
        for cell in cells
    )


def _has_header(table: Element) -> bool:
    """Return whether `table` starts with a row of header cells."""
    first_row = next(table.iter("tr"))
    parent = first_row.getparent()
    if parent is not None and parent.tag == "thead":
        return True
    # The first cell of a header row is often an empty corner.
    return [cell.tag for cell in islice(first_row, 1, 2)] == ["th"]
