"""A summarizer that prefers the sentences that share the most words with the title."""

import gistmill


class TitleWords(gistmill.Summarizer):
    def rank(self, document, budget):
        terms = document.locale.terms
        title = set(terms(document.title))
        return gistmill.Ranking([len(title & set(terms(s.text))) for s in document.sentences])


@gistmill.hookimpl
def summarizers():
    return {"title-words": TitleWords}
