"""How much a sentence of a conversation is worth to someone who reads it later, alone."""

import re

from cofio_daemon.text.english import IRREGULAR_FORMS
from cofio_daemon.text.names import names_in
from cofio_daemon.text.words import terms

#: Enough to fill room that nothing else wants.
SLIGHT = 0.6
NOTABLE = 1.25
STRONG = 2.5
#: Piling up cues earns no more than this, so that a later sentence cannot outbid every early one.
_MOST = 4.0


def _any_of(phrases: str) -> re.Pattern[str]:
    choices = "|".join(phrase.strip() for phrase in phrases.strip().replace("\n", ";").split(";"))
    return re.compile(rf"\b(?:{choices})\b")


_PAST = "|".join([r"\w{2,20}ed", *sorted(IRREGULAR_FORMS)])
_DID = rf"(?:i|we)(?:'ve| have)?(?: just| also| finally| recently| already| even)? (?:{_PAST})"

_DECISION = _any_of("""
    decided; decision; chose; chosen; agreed; settled on; (?:go|going|went) with; switch(?:ed|ing)
    let's use; we(?:'ll| will) use; from now on; must; deadline; remember that
    (?:is|are) due; budget (?:is|of)
    ^(?!.*!$)(?:please )?(?:always|never|don't|do not|important|note); root cause; caused by
    the (?:fix|cause|plan|goal|problem) (?:is|was); correction
""")
_ABOUT_ONESELF = _any_of(r"""
    my (?:\w+ ){0,2}(?:name|birthday|address|number|code|job|goal|favou?rite); call me; allergic
    allerg(?:y|ies); diagnosed; vegan; vegetarian; pregnant; years old; i(?:'m| am) (?:an?|from)
    (?:i|we) (?:live|work|moved|own|use|prefer|hate|study|teach|speak|have an?|(?:can't|don't) eat)
    my (?:wife|husband|partner|son|daughter|kids?|m[ou]m|mother|dad|father|sister|brother)
    my (?:boss|manager|dog|cat|doctor)
""")
_SMALL_TALK = _any_of(r"""
    thanks?; wow; glad; congrats; congratulations; sounds; awesome; amazing; appreciate; haha; lol
    sorry; good luck; keep (?:it )?up; can't wait; (?:great|good|nice) (?:to|idea|point|job); hello
    hi; hey; bye; helpful; check (?:\w+ )?out; definitely; wondering; curious; see you; that's
    worry; give up; keep going
    in mind; proud of; (?:these|those) (?:tips|ideas|suggestions|recommendations|options)
""")
#: Each cue counts once. They are matched in lower case.
_CUES = (
    (_any_of("i; we; my; our"), 0.5),
    (_DECISION, 1.75),
    (_ABOUT_ONESELF, 1.5),
    (_any_of(_DID), 0.75),
    (_any_of("(?:i|we)(?:'m|'re| am| are) (?:planning|working|trying|building|going|moving)"), 0.5),
    (_any_of(r"\w*\d\w*; two; three; four; five; six; seven; eight; nine; ten; twelve"), 0.75),
    (_any_of(r"yesterday; tomorrow; ago; (?:last|next) (?:week|month|year)\w*; \w{3,6}day"), 0.5),
    (_any_of("is; are; was; were; has; uses; runs; because"), 0.25),
    (_any_of(r"(?:is|are|costs?) (?:called|named|(?:about |on |at )?\S{0,12}\d\w*)"), 0.75),
    (_SMALL_TALK, -1.0),
    (_any_of("you; your"), -0.5),
    # What it speaks of is in another sentence.
    (_any_of("^(?:it|that|this|they|these|those|he|she)"), -0.5),
)
_REPORT = _any_of(f"{_DID}; root cause; caused by; is (?:booked|confirmed|fixed|scheduled)")
_BOILERPLATE = _any_of("""
    remember; please note; important to
    as an ai; language model; here (?:are|is); here's; let me know; feel free; happy to; i hope
    i apologi[sz]e; i wanted; of course; certainly; great question
    i(?:'m| am) (?:glad|sorry|here)
""")
_OPENS_A_STATEMENT = _any_of(r"i; we; my; our; use; call; always; never; \w+ (?:is|\w+s|\w+ed) \w+")
_ASKING = re.compile(r"[?？]\W{0,3}$|^(?:can|could|would|do) you\b")
_CODE = re.compile(
    r"^(?:```|~~~|[$|{}<]|//|(?:def|import|return|class|const|let|var|at|File) [\w\"])"
    r"|[{};(\[]$|[=!]=|=>|^[\w.\[\]]++ [+-]?= |^[\w.]++\("
)
_ADDRESSEE = re.compile(
    r", [A-Z]\w++(?=[.!?,])|^(?:Hey|Hi|Thanks|Wow|Yeah|Oh|Congrats),? [A-Z]\w++|^[A-Z]\w++,"
)


def worth(sentence: str, *, by_assistant: bool) -> float:
    """From 0 to 4. It depends on the sentence alone, so a kept line weighs the same each time."""
    lower = sentence.lower().replace("’", "'")
    content = len(set(terms(sentence)))
    if not content or _CODE.search(sentence):
        return 0.0
    names = len(names_in(_ADDRESSEE.sub("", sentence)))
    value = min(content, 6) / 8 + (0, 1.0, 1.25)[min(names, 2)]
    value += sum(weight for cue, weight in _CUES if cue.search(lower))
    value -= max(0, len(sentence) - 120) / 200  # It takes the room of two.
    if sentence.isascii() and sentence.count(" ") < 3 and not _OPENS_A_STATEMENT.match(lower):
        value *= 0.25  # A fragment, or a heading.
    if _ASKING.search(lower):
        # A full question at least tells what the talk was about.
        is_full = content >= 5 and not _SMALL_TALK.search(lower)
        value = max(value * 0.4, SLIGHT if is_full else 0)
    if by_assistant:
        value *= _assistants_share(lower)
    return max(0.0, min(value, _MOST))


def _assistants_share(lower: str) -> float:
    if _BOILERPLATE.search(lower) or lower.endswith((":", "?")):
        return 0.0
    return 0.7 if _REPORT.search(lower) else 0.3
