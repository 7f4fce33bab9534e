"""A site's templates, learned from a sample of its pages, as plain data."""

from gistmill.site_profile.template import Observation, ObservedBlock, Template, hash_text

__all__ = ["Observation", "ObservedBlock", "Template", "hash_text"]
