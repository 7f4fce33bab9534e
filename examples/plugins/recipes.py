"""Make one entry of each schema.org recipe on a page, searchable as `ingredient:quince`."""

import json
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from html import unescape
from typing import Any

import gistmill
from gistmill import Block, Page


@gistmill.hookimpl
def process_page(page: Page) -> list[Page] | None:
    if "Recipe" not in page.html:  # Spares most pages the cost of a soup.
        return None
    recipes = []
    for script in page.soup.select('script[type="application/ld+json"]'):
        with suppress(ValueError):
            recipes += find_recipes(json.loads(script.get_text(), strict=False))
    return [recipe_page(page, recipe) for recipe in recipes] or None


def find_recipes(data: Any) -> Iterator[dict[str, Any]]:
    if isinstance(data, dict) and "Recipe" in texts(data.get("@type")):
        yield data
    elif isinstance(data, dict | list):
        for child in data.values() if isinstance(data, dict) else data:
            yield from find_recipes(child)


def recipe_page(page: Page, recipe: dict[str, Any]) -> Page:
    name, description = (" ".join(texts(recipe.get(key))) for key in ("name", "description"))
    ingredients = texts(recipe.get("recipeIngredient"))
    blocks = [
        Block(name, "heading", level=1),
        Block(description),
        *(Block(ingredient, "row") for ingredient in ingredients),
        *(Block(step, "item") for step in texts(recipe.get("recipeInstructions"))),
    ]
    return replace(
        page,
        title=name or page.title,
        description=description,
        blocks=tuple(block for block in blocks if block.text),
        fields={**page.fields, "ingredient": ingredients},
    )


def texts(value: Any) -> list[str]:
    """schema.org allows a text, a step, a section of steps, or a list of any of them."""
    if isinstance(value, list):
        return [text for item in value for text in texts(item)]
    if isinstance(value, dict):
        return texts(value.get("itemListElement") or value.get("text"))
    return [" ".join(unescape(str(value)).split())] if value else []
