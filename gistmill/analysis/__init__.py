"""Text analysis: sentences, sentence quality, the term matrix and keywords."""
