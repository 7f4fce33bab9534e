"""From a response to an index update: the indexer, the update policy and local sources."""
