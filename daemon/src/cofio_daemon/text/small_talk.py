"""Greetings, thanks and assent, which are about nothing."""

import re

from cofio_daemon.text.english import word_set
from cofio_daemon.text.words import terms, words

# A word such as "tomorrow" or "help" is a courtesy only within its phrase.
_COURTESY = re.compile(
    r"""\b(?:
    (?:good\ |have\ a\ \w+\ )(?:morning|afternoon|evening|night|day|weekend|one)|^morning
    |(?:see|talk\ to)\ (?:you|ya|u)(?:\ (?:later|soon|tomorrow|then))?|take\ care|good\ luck
    |that(?:['’]?s|\ is)\ (?:all|it)(?:\ for\ (?:now|today))?
    |(?:looks?|sounds?)\ (?:good|great|fine)
    |(?:thanks|thank\ you)(?:\ (?:a\ lot|(?:so|very)\ much))?(?:\ for\ (?:the|your)\ help)?
    |(?:how|what\ else|anything\ else)\ (?:can\ i|i\ can)\ help(?:\ you)?(?:\ with)?(?:\ today)?
    |how(?:\ are\ you|['’]?s\ it\ going)(?:\ doing)?(?:\ today)?
    |(?:glad|happy)\ (?:to|i\ could)\ help
    |no\ (?:problem|worries)|my\ pleasure|never\ ?mind|makes\ sense|got\ it|will\ do
    |go\ (?:ahead|on)
    |hi|hiya|hello|hey|bye|goodbye|welcome|thx|ty|cheers|please|sorry|appreciated?|understood|noted
    |ok|okay|kk|alright|yes|yeah|yep|yup|nope|nah|sure|oh|ah|hmm+|wow|lol|(?:ha){2,}
    |great|good|nice|fine|perfect|awesome|cool|lovely|brilliant|excellent|amazing
    )\b|[👍👌🙏🙂😊]""",
    re.IGNORECASE | re.VERBOSE,
)
# With other words, a courtesy may be something else: "we were in Nice", "how much was the fine?"
_FILLERS = word_set("""
    i i'm am you you're are it it's that that's is all and so very much too then there again no
""")
# Each candidate for a block is asked, so most must be told by their length alone.
_LONGEST = 80


def terms_of_matter(text: str) -> list[str]:
    """Its terms, courtesies apart."""
    return terms(_COURTESY.sub(" ", text))


def is_small_talk(text: str) -> bool:
    if len(text) > _LONGEST:
        return False
    rest, courtesies = _COURTESY.subn(" ", text.lower().replace("’", "'"))
    return courtesies > 0 and _FILLERS.issuperset(words(rest))
