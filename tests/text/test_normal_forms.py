import unicodedata

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from cofio_daemon.text.normal_forms import normalized


@settings(derandomize=True)
@given(
    st.text("aeÅﬁ한ᄒ\u1161ｶﾞ😀。 \u0301\u0316\u0f73", max_size=31), st.sampled_from(["NFC", "NFKC"])
)
def test_ordinary_text_gets_the_standard_form(word, form):
    text = f"{word} " * 5
    assert normalized(form, text) == unicodedata.normalize(form, text)


@pytest.mark.parametrize("form", ["NFC", "NFKC"])
def test_a_pile_of_marks_is_sorted_in_pieces(form):
    above, below = "\u0301", "\u0316"
    assert normalized(form, "x" + (above + below) * 64) == "x" + (below * 16 + above * 16) * 4


def test_every_mark_that_python_sorts_counts_as_one():
    last = "\u0345"
    for mark in map(chr, range(0x20000)):
        if 0 < unicodedata.combining(unicodedata.normalize("NFKD", mark)[0]) < 240:
            assert not normalized("NFKC", last + mark * 64).endswith(last), ascii(mark)
