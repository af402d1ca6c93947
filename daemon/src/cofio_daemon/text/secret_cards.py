"""Finds payment card numbers.

One long number in ten passes the Luhn check by chance, so it must also have an issuer's prefix and
length, and be grouped as cards are or be called a card. Each is judged by a few characters on
either side, which keeps a scan linear.
"""

import re
from collections.abc import Iterator

_WINDOW = 60
_GAP = r"[ .\u00a0\u2009\u202f\u2010-\u2013-]"

_DIGITS = re.compile(rf"(?<![A-Za-z0-9])(?=([2-6][0-9]{{3}}(?:{_GAP}{{0,2}}[0-9]){{9,15}}))")
_GROUP_END = re.compile(r"[0-9](?![A-Za-z0-9])")
_GROUPED = re.compile(
    rf"\d{{4}}({_GAP}+)(?:\d{{4}}\1\d{{4}}\1(?:\d{{4}}\1)?\d{{3,4}}|\d{{6}}\1\d{{4,5}})"
)
_ISSUED = re.compile(
    r"""4\d{12}(?:\d{3}){0,2}  # Visa
    | (?:5[1-5]|2[2-7])\d{14}  # Mastercard, Mir
    | 3[47]\d{13}  # American Express
    | 3(?:0[0-5]|[689]\d)\d{11}(?:\d\d)?  # Diners Club
    | 35(?:2[89]|[3-8]\d)\d{12}  # JCB
    | (?:5[06-8]|6[02-57])\d{14}(?:\d{3})?  # Maestro, Discover, UnionPay, RuPay
    """,
    re.VERBOSE,
)

_TIE = r"(?:[\W_]*+(?:number|num|no|nr|id|code|details|is|was|now))*+[\W_]*+$"
_CARD = r"(?:(?:credit|debit|master|bank)?card|visa|amex|american express|maestro|cc|pan)"
_CALLED_CARD = re.compile(
    rf"(?<![a-z]){_CARD}(?: (?:for|on|to|i|we)(?: [a-z]++){{1,4}}?)?{_TIE}", re.IGNORECASE
)
_CALLED_CARD_AFTER = re.compile(
    rf"\W*+(?:(?:is (?:my|our|the) (?:\w+ )?)?{_CARD}\b|exp(?:iry|ires)?\W++\d\d/|cv[vc])",
    re.IGNORECASE,
)
_CALLED_OTHER = re.compile(
    r"(?<![a-z])(?:order|invoice|tracking|parcel|ticket|booking|ref(?:erence)?|transaction|serial"
    rf"|imei|imeisv|iban|phone|tel|licen[cs]e|(?:sim|id|library|loyalty) card){_TIE}",
    re.IGNORECASE,
)
# Groups that are part of something longer: an IBAN, a UUID, a parcel's number.
_GOES_BACK = re.compile(rf"(?:\+|\w-|\b\w\w\d\d{_GAP})$")
_GOES_ON = re.compile(rf"-\w|{_GAP}\d{{4}}")


def find_cards(text: str) -> Iterator[tuple[int, int]]:
    for run in _DIGITS.finditer(text):
        start, limit = run.span(1)
        ends = [last.end() for last in _GROUP_END.finditer(text, start + 12, limit + 1)]
        # The shortest first, since an expiry date or a security code may follow.
        for end in ends:
            before, after = text[max(0, start - _WINDOW) : start], text[end : end + _WINDOW]
            if end <= limit and is_card(text[start:end], before, after):
                yield start, end
                break


def is_card(written: str, before: str, after: str = "") -> bool:
    digits = re.sub(_GAP, "", written)
    if not _ISSUED.fullmatch(digits) or not _passes_luhn(digits):
        return False
    card, other = _CALLED_CARD.search(before), _CALLED_OTHER.search(before)
    # The first noun decides: "the card for the order", "the SIM card".
    if other:
        return card is not None and card.start() < other.start()
    if card or _CALLED_CARD_AFTER.match(after):
        return True
    return bool(_GROUPED.fullmatch(written)) and not (
        _GOES_BACK.search(before) or _GOES_ON.match(after)
    )


def _passes_luhn(digits: str) -> bool:
    weighted = (int(digit) * (1 + place % 2) for place, digit in enumerate(reversed(digits)))
    return sum(sum(divmod(value, 10)) for value in weighted) % 10 == 0
