"""The embedded search index: tantivy's schema and queries."""
