"""Cuts a sentence into the clauses that it asserts, each with a subject of its own."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from cofio_daemon.learn.rules.patterns import Grammar
from cofio_daemon.learn.rules.sentences import bare

_GRAMMAR = Grammar(
    pronoun=r"(?:I|we|my|our|it|he|she|they|you|there|(?:that|this) (?:is|was|\w+ed))\b"
    r"|its (?:not|still|been|so|an?|\w+ing me)\b|(?:the )?old one\b",
    noun_and_verb=r"""
        (?:the (?:{word} ){1,4}|{proper} |(?<=and )\w+ )\
        (?:is|was|has|runs|uses|lives|works|reports|sounds|seems|helps|looks)\b
        the (?:{word} ){1,3}(?:are|were|keeps|never|will not|does not|cannot)\b
    """,
    present=r"""
        {doing}|(?:live|work|love|like|hate|prefer|enjoy|report|run|lead|manage|need|want)s?
        (?:go|wake|take|get|write|maintain)s?
    """,
    finite=r"(?:{be}|{have}|{not}|was|{present}(?= \S)(?! of| out)|moved|joined|grew|got)\b",
    request=r"""
        (?:can|could|would|do) you\b|any (?:ideas|tips)\b
        (?:what|how|where|which) (?:should|can|do|is|are|would)\b
    """,
    stop=r"""
        ;\s  |  \s?[—–]\s?  |  \s--?\s  |  ,? (?:but|although|though|so(?! far| much| long ago))\s
        , (?=did not (?:help|work)\b)
        ,? (?=(?:btw|by the way)\b)  |  ,? (?:and )?(?={request})
        [,:] (?:and )?(?={asking}|(?:especially|particularly|specifically|maybe|thanks|any)\b)
    """,
    # Text without punctuation starts afresh at one of these.
    afresh=r"I (?:am|live in|work (?:at|as|for)|have (?:an?|{number})|need|prefer) \w|my name is",
    joint=r"""
        ,? (?P<reason>because|(?:since|as|cos|given that)(?= (?:I|we|it|they|my|our|the) ))\s
        (?P<stop>{stop})  |  (?P<relative>,? which\s(?!(?:should|can|do|would) (?:I|we|you) ))
        (?:,? and |[,:] )(?=(?:also |now |then )?(?:{pronoun}|{standing}|{noun_and_verb}|been\s))
        (?P<verb>,? and |, (?!{adv}like |love |{doing}(?<=s)))\
            (?={adv}(?:{finite}|always|based in))
        (?P<participle> )(?=(?:living|based) in |working (?:at|as|for) )
        (?P<apposition>, )(?=(?:an? )?(?:{word} ){0,2}{job}(?:$|,| at | from | in )\
            |\d\d\b|from |{adv}{trait})
        \s(?={afresh})
    """,
    without_i=r"""
        (?:just|recently|finally) (?:moved|started|got|bought|adopted|joined|finished|passed|paid)
        (?:just |recently )?(?:up|down)graded (?:from|to)
        (?:just|finally) (?:submitted|shipped|completed|graduated|quit)
        went with|cannot stand|got promoted|started a new job|decided (?:to|on)|live in
        (?:just )?switched (?:from|to)|(?:love|hate) (?!to )\w+$
    """,
    without_i_am=r"""
        (?:currently|still) (?!fail|crash|get|see|drop|cut|happen)\w+ing
        not a (?:\w+ )?fan|allergic to
        (?:based|living) in|working on|debugging (?:an?|the)|trying to
    """,
    done=r"""
        moved|switched|migrated|joined|left|quit|stopped|started|decided|settled|finished|completed
        bought|adopted|replaced|dropped|paused|relocated|submitted|shipped|retired
        upgraded|downgraded|changed|cancell?ed
    """,
    # What is asked of an assistant, and nobody says of themselves.
    serving=r"""
        (?:suggest|recommend|mention|answer|reply|respond|explain|assume|include|offer)\b
        (?:give|tell|ask|show|send|call|phone|email|text|remind|warn) me\b
    """,
    full_name=r"{capital}\w++(?: {capital}\w++)?",
)
_pattern = _GRAMMAR.pattern

_JOINT = _pattern(r"(?=[ ,;:—–]){joint}")
_FRONTED = _pattern(
    r"(?:(?P<when>{when})|after [^,]{1,40}?|speaking of [^,]{1,40}(?=,)|at work),? (?=(?:I|we|my) )"
)
# Each gives the start of a clause the subject and the shape that the rules expect.
_RESHAPED = {
    _pattern(r"as (an? (?:{word} ){0,3}{job}(?: (?:at|in|from) [^,]+)?)$"): r"I am \1",
    _pattern(r"(?={without_i}\b)"): "I ",
    _pattern(r"(?={without_i_am}\b)"): "I am ",
    _pattern(r"(?=been \w+ing )"): "I have ",
    _pattern(r"(?=(?:big|huge) fan )"): "I am a ",
    _pattern(r"(?:the )?name is "): "my name is ",
    _pattern(r"(my (?:\w+ ){0,2}\w+): "): r"\1 is ",
    _pattern(r"(?:me and (my \w+)|(my \w+) and me) "): r"\1\2 and I ",
    _pattern(r"({proper}), (my (?:\w+ )?{kin}),? "): r"\2 \1 ",
    _pattern(r"({proper}) is ({full_name})'s (?:manager|boss)$"): r"\2 reports to \1",
    _pattern(r"({full_name})'s (?:manager|boss) is "): r"\1 reports to ",
    _pattern(r"(?:around )?here,? (?=we )"): "",
    _pattern(r"(we .+?)(?: around)? here(?=$|,? (?:and )?(?:not|instead of|rather than) )"): r"\1",
    _pattern(r"I am more of (?=an? )"): "I am ",
    _pattern(
        r"(I (?:do not )?(?:like|love|hate|prefer))(?: it)? when you "
    ): r"\1 when assistants ",
    _pattern(r"(I|we) have ({adv})got (?!to )"): r"\1 \2have ",
    _pattern(r"(I|we) have ({adv})(?={done} )"): r"\1 \2",
}
_ANY_MORE = _pattern(r"(.+?)(?: do| does|( {be})) not (.+) any ?(?:more|longer)")

_SUBJECT = _pattern(r"""
    (?:(?:my|our|the) (?:{word} ){0,2}?{word}|{proper})(?= {adv}(?:{finite}|\w+ed\b|listens\b))
    I\b|we\b
""")
_THIRD_PARTY = _pattern(r"my (?:\w+ )?(?:{kin}|{pet})(?: {capital}\w+)?")
# In "I bring snacks and drinks in a bag", the ending shows that "drinks" is no verb.
_FIRST_PERSON = _pattern(r"(?:I|we) ")
_NOT_FIRST_PERSON = _pattern(r"(?={present})\w+s ")
_HE_OR_SHE = _pattern(r"^s?he\b")
_HALF_A_SUBJECT = _pattern(r"my \w+|me|{capital}\w+")
_APPOSED = _pattern(r"my (?:\w+ )?{kin}, {proper}|{proper}, my (?:\w+ )?{kin}")
_NAMING = _pattern(r"(?:I am|(?:my )?name is) (?:{proper}|\w+)|\d\d")
_NEEDS_NO_ARTICLE = _pattern(r"an? |from |\d\d$|{adv}{trait}(?:,|$)")
_SELF_DESCRIPTION = _pattern(r"I am an? (?:{word} ){0,4}{word}$")
# In "I want to move and work in Rome", the second verb is only wanted too.
_SUBORDINATE = _pattern(r"""
    \s(?:will|would|could|should|can|might|must|did|that|who|where|how|when|we|I)\b
    (?<!allergic)(?<!moved)(?<!report)(?<!reports) to\b(?! {capital}| {det})
""")
_EMBEDS = _pattern(r"""
    \b(?:that|if|when|whenever|where|while|what|how|why|whether|like|as|until|unless|before)$
    ^in (?!fact|general|short|real)\w+$
    \b(?:after|or|now|know|sure|(?:the|an?|any|all|some) (?:\w+ )?(?:{passing}|\w+(?<=[^s])s))$
""")
_CONDITION = _pattern(
    r"{standing}|(?:when|whenever|if|every time|each time|before|after|in|for) [^,]+"
)
_COMMAND = _pattern(r"(?:please |you )?(?:always|never|do not|should|must|{imperative})\b")
# After "we use pnpm,", "never use npm" is an order. After "I", it is more often one more habit.
_OF_THE_TEAM = _pattern(r"(?:we|our|this|the) (?!{past})")
_ORDER = _pattern(r"(?:always|never) {imperative}")
_ORDER_TO_ASSISTANT = _pattern(r"(?:always|never|do not) {serving}")

# Nothing after one of these is asserted.
_SUPPOSING = _pattern(r"""
    (?:(?:what )?if|unless|when|whenever|once|assuming|supposing|say|imagine|in case|apparently)\b
    (?:for (?:example|instance)|according to|ideally|one day|someday|e\.?g)\b
    in (?:my|the|this|a) (?:\w+ )?(?:novel|story|dream|game|book|campaign|world)\b
    .*\b(?:said|says|told|tells|claims?|claimed|thinks|wrote|dream(?:t|ed| that)|my character)\b
""")
# Nor is anything before this.
_ATTRIBUTED = _pattern(r", (?:as )?(?:\w+ ){1,2}(?:said|says|used to say|would say)\W*$")
# Nor is what "and" joins to one of these.
_DOUBTING = _pattern(r"""
    (?!please (?:do not|never|stop) ){asking}
    .*\b(?:think|thought|guess|wish|hope|heard|wonder\w*|maybe|perhaps|might|if)\b
    .*\b(?:say|saying|tell \w+|assume|believe|pretend|true|means?|mention|reckon|bet)(?: that)?$
    (?!I |we ).*\b(?:repl(?:ied|ies)|(?:answer|respond|print|show|display|insist)(?:ed|s))\
        (?: that)?$
    (?!I |my |we ).* (?:like|such as|saying|say|that|where) (?:I|my|we)\b
""")
# No rule reads these, and they are most of what people say to an assistant.
_IDLE = _pattern(r"""
    (?!please){asking}|(?:that|this) (?:is (?!{capital})|sounds)|I (?:will|think|feel|can see)\b
    I (?:am|was|have been) {adv}(?:thinking|looking|curious|glad|excited|wondering|considering)\b
""")
_LONGEST_CLAUSE = 300


class Clause(NamedTuple):
    text: str
    #: What follows it after "because".
    reason: str | None


def asserted(sentence: str) -> Iterator[Clause]:
    """Clauses that ask, suppose or report are left out."""
    if _ATTRIBUTED.search(sentence):
        return
    pieces = _pieces(bare(sentence))
    subject, doubted = "", False
    for place, (joint, piece) in enumerate(pieces):
        following = pieces[place + 1] if place + 1 < len(pieces) else None
        if not following and joint != "reason" and "?" in sentence[-3:]:
            return
        text = _reshaped(_with_subject(bare(piece) if len(pieces) > 1 else piece, subject, joint))
        # In "pottery, which I use to relax", the clause has lost its object.
        doubted = joint == "relative" or (doubted and joint not in ("reason", "stop"))
        if 0 < len(text) <= _LONGEST_CLAUSE and not (doubted or _IDLE.match(text)):
            yield Clause(text, following[1] if following and following[0] == "reason" else None)
        if not following or _SUPPOSING.match(text):
            return
        doubted = doubted or bool(_DOUBTING.match(text))
        subject = found[0] if (found := _SUBJECT.match(text) or _THIRD_PARTY.match(text)) else ""


def _pieces(sentence: str) -> list[tuple[str | None, str]]:
    """Each piece comes with the kind of joint before it."""
    pieces: list[tuple[str | None, str]] = []
    kind, start = None, 0
    for joint in _JOINT.finditer(sentence):
        before = sentence[start : joint.start()]
        if _divides(joint, before, sentence[joint.end() :]):
            pieces.append((kind, before))
            kind, start = joint.lastgroup, joint.end()
            if kind == "verb" and _turns_to_order(joint[0], before, sentence[start:]):
                kind = "stop"
    return [*pieces, (kind, sentence[start:])]


def _turns_to_order(joint: str, before: str, after: str) -> bool:
    if _ORDER_TO_ASSISTANT.match(after):
        return "," in joint or " me" in after
    return joint == ", " and bool(_OF_THE_TEAM.match(before) and _ORDER.match(after))


def _divides(joint: re.Match[str], before: str, after: str) -> bool:
    if before.count('"') % 2 or before.count("`") % 2 or before.count("(") > before.count(")"):
        return False
    if _COMMAND.match(after) and _CONDITION.fullmatch(bare(before)):
        return False
    if joint["verb"]:
        if _FIRST_PERSON.match(before) and _NOT_FIRST_PERSON.match(after):
            return False
        return not (_SUBORDINATE.search(before) or _APPOSED.fullmatch(before))
    if joint["participle"]:
        return bool(_SELF_DESCRIPTION.match(before))
    if joint["apposition"]:
        return bool(_NAMING.fullmatch(bare(before)))
    if joint[0] == " and ":
        return not _HALF_A_SUBJECT.fullmatch(before)
    if joint[0] == " " and not joint["stop"]:
        return not (_EMBEDS.search(before) or _DOUBTING.match(before))
    return True


def _with_subject(text: str, subject: str, joint: str | None) -> str:
    if joint == "apposition":
        return f"I am {text}" if _NEEDS_NO_ARTICLE.match(text) else f"I am a {text}"
    if joint == "participle" or (joint == "verb" and text.startswith("based in")):
        return f"I am {text}" if subject == "I" else ""
    if joint == "verb":
        if not subject:
            # An order has none, and may be followed by another.
            return text if _COMMAND.match(text) else ""
        return f"{'I' if subject.lower() == 'my name' else subject} {text}"
    person = _THIRD_PARTY.match(subject)
    return _HE_OR_SHE.sub(person[0], text) if person else text


def _reshaped(text: str) -> str:
    if fronted := _FRONTED.match(text):
        when = fronted["when"] or ""
        text = f"{text[fronted.end() :]} {when[:1].lower()}{when[1:]}".rstrip()
    for shape, replacement in _RESHAPED.items():
        if found := shape.match(text):
            rest = text[found.end() :]
            text = found.expand(replacement) + (rest if found[0] else rest[0].lower() + rest[1:])
    if text.endswith(("more", "longer")) and (ended := _ANY_MORE.fullmatch(text)):
        return ended.expand(r"\1\2 no longer \3")
    return text
