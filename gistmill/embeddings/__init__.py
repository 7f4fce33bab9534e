"""Word and sentence embeddings."""
