"""`cofio serve`, in which a search fails in every way that could quote its query."""

import logging
import threading
import warnings

from cofio_daemon.recall.searching import Searcher
from tests.serve import main

search = Searcher.search


def fail(query):
    try:
        raise KeyError(query)
    except KeyError as cause:
        raise ValueError(query) from cause


def failing(self, caller, question, *arguments, **options):
    if question.text.startswith("fail"):
        logging.getLogger("some.library").error("cannot parse %s", question.text)
        warnings.warn(question.text, stacklevel=1)
        (thread := threading.Thread(target=fail, args=[question.text])).start()
        thread.join()
        fail(question.text)
    return search(self, caller, question, *arguments, **options)


if __name__ == "__main__":
    Searcher.search = failing
    main()
