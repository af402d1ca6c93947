"""The cases are model-labelled. «» marks what must go."""

import re

import pytest

from cofio_daemon.text.secrets import REDACTED, redact, redact_json

CARDS = """\
my card is «4111 1111 1111 1111»
pay with «5555-5555-5555-4444».
«3782 822463 10005» is the one for travel
«3056 930902 5904»
«2223\u00a00031\u00a02200\u00a03222»
«4111 1111 1111 1111» 12/27 123
«6011 1111 1111 1117» 123
«6205 5000 0000 0000 004»
Visa: «4111111111111111»
card_number=«3530111333300000»
{"creditCardNumber": "«4012888888881881»"}
Card no. «4111 11111111 1111» 1227
the card for the order is «4111111111111111»
«378282246310005» is my work card
«4111111111111111» exp 12/27
«4111 1111 1111 1111», «5555 5555 5555 4444»"""

OTHERS = """\
my card is 4111 1111 1111 1112
my card is 1234 5678 9012 3452
my card ends in 1111
4111111111111111
order 4111-1111-1111-1111
paid by card, order number 4111111111111111
the card failed at 1700000000000004
tracking: 4111 1111 1111 1111
9400 4111 1111 1111 1111 00
DE89 4111 1111 1111 1111 00
call +4111 1111 1111 1111
SIM card 4111111111111111
IMEI 3782 822463 10005
card 490154203237518
card 4111111111111111abcdef0123456789
ab12-4111-1111-1111-1111
the ratio is 0.4111111111111111
Japan 4111111111111111"""


@pytest.mark.parametrize("line", CARDS.splitlines())
def test_a_card_number_goes(line):
    expected = re.sub("«.*?»", REDACTED, line)
    assert redact(re.sub("[«»]", "", line)) == (expected, ("card_number",))


@pytest.mark.parametrize("line", OTHERS.splitlines())
def test_other_numbers_stay(line):
    assert redact(line) == (line, ())


def test_a_json_name_is_a_label():
    others = {"order_id": "4111-1111-1111-1111", "id": 4111111111111111}
    assert redact_json({"card": {"number": 4111111111111111}, **others}) == (
        {"card": {"number": REDACTED}, **others},
        ("card_number",),
    )


def test_a_saved_card_number_is_not_stored(memory):
    saved = memory.add("my card is 4111 1111 1111 1111")
    assert memory.get(saved).text == f"my card is {REDACTED}"
    assert list(saved.redactions) == ["card_number"]
