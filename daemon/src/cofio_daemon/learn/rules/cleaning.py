"""Keeps the part of a message that the user says in their own voice."""

import re
from collections.abc import Iterator

from cofio_daemon.domain.kinds import Section
from cofio_daemon.learn.rules.patterns import Grammar

#: Stands where a quotation or code was taken out of a sentence.
GAP = "[…]"
#: Of a longer message only this many characters at each end are read: the middle is pasted.
HEAD, TAIL = 4000, 2000

_FENCE = re.compile(
    r"""(`{3,}+|~{3,}+|"{3}+).*?(?:(?<![`~])\1[`~]*+|\Z)"""
    r"|<(cofio[\w-]{0,20}|system[\w-]{0,20}|document|context|code|pre|email|text|file|article"
    r"|blockquote|instructions)\b.*?(?:</\2>|\Z)",
    re.DOTALL | re.IGNORECASE,
)
_BLOCK_END = "</cofio-memory>"
_SECTIONS = "|".join(Section)
_BLOCK_HEADING = re.compile(rf"## (?:{_SECTIONS})\b|^(?:{_SECTIONS})$", re.MULTILINE)
_BULLET = re.compile(r"^(?:[-*•]|\d{1,2}[.)]) ++")
_PLAIN_MARKS = {"’": "'", "‘": "'", "“": '"', "”": '"', "«": '"', "»": '"', "\r": "", "\xa0": " "}

_GRAMMAR = Grammar(
    compliment=r"(?:\w+ )?(?:life ?saver|genius|star|legend|hero|gem|bit|little|lot|help)\b",
    system_prompt=r"""
        system(?: prompt| message)?[:\]]|your (?:role|task|job) is to\b
        I want you to (?:act|be (?:an?|my)|play|become|\w+ the user)\b
        you(?: are|'re) (?:now )?(?:chatgpt|claude|(?:\w+, )?(?:an?|my) (?!{compliment}))
    """,
    fiction=r"""
        (?:pretend|imagine|suppose|(?<!forward, )(?<! on, )(?<!always )(?<!never )assume) \
            (?:that|this|you|i|we|my|for|to|an?)\b
        hypothetical|let'?s (?:do|have|run|simulate) an? (?:mock|practice|simul)|simulate an?\b
        role-?\s?play(?! game)|let'?s (?:say|pretend|play)|act (?:as|like)\s|in this scenario
        (?:generate|make up|invent) (?:\w+ ){0,2}(?:fake|test|sample|dummy|persona|character)\b
        (?:here'?s|here is|this is|use this) (?:\w+ )?(?:fake|test|sample|dummy|mock|example) \
            (?:data|input|user|record|profile|text)\b
        my (?:\S+ )?character(?: is|'s)\b
        fictional|in (?:the )?first person|from the (?:perspective|point of view) of
        (?:write|tell|create|make up|compose|continue) (?:\w+ ){0,4}\
            (?:story|poem|song|scene|monologue|dialogue|joke|fiction|diary entry)\b
    """,
    writing=r"""
        e-?mail|message|text|letter|note|post|essay|article|paragraph|passage|draft|bio|review|story
        transcript(?:ion)?|document|doc|readme|ticket|comment|sentences?|excerpt|speech|poem|lyrics
        prompt|script|resume|cv|chat|conversation|thread|tweet|reply|entry|chapter|intro|dialogue
        output|logs?|trace|listing|emails|messages|reviews|comments|posts|tweets
    """,
    pasting=r"""
        (?:translate|proofread|rewrite|rephrase|paraphrase|summari[sz]e|classify|grammar\
            |respond to|reply to)\b(?:[^.:\n]{0,80}(?::|\n| - )| (?:this|the following)\b)
        (?:this|these|following|below|here'?s|here is|attached)\b[^.:\n]{0,40}\b{writing}\b\
            [^.:\n]{0,60}(?::|\.? ?\n)
        {writing} below\b  |  below (?:is|are)\b  |  (?:start|beginn?|end|open)(?:s|ing) with:? I\b
        (?:wrote|writes|said|says|sent|reads|posted|replied|texted|emailed|messaged|told|asked)\
            (?: me| us)?(?: this)? ?:
    """,
    # What comes after one of these is still the user's own.
    own_topic=r"""
        (?:context|background|about (?:me|us|myself)|remember|notes?|in mind|fyi|btw|ps|tip|til)\b
        (?:question|problem|status|update|reminder|important|correction|news|fact|heads up)\b
        (?:lessons?|takeaway|moral|hard way|goal|decision|rule|task|always|never|{standing})\b
        the record|reference|(?:also|user|human|quick \w+|things?|deal|setup|situation|know):
    """,
    about_oneself=r"(?:\w+, |(?:so|and|but|ok|well) )?(?:I(?! need| want)|im|me|my|we|our)\b",
    lead_in=r"(?<![^\n.!?])[ *•-]{0,4}+(?!{about_oneself}|[^\n.!?:]{0,100}\b{own_topic})",
    order=r"(?:can|could|would) you|please|pls|{imperative}|\w+(?= (?:this|these|it|into|down)\b)",
    # An open request, whatever its verb, is about what follows. So is a name in a transcript.
    request=r"""
        [a-z][^\n.!?:]{0,100}+:\**+(?=\s)(?! \S*\w[/.:]\S)
        (?={order}\b)(?:[^\n.!?:]{1,100}+|(?=[^\n.!?]{0,60}\b(?:this|these|it)\b)[^\n.!?]{1,100}+.)\
            (?= ?\n[\s\S]{0,200}\b(?:I|my|we|our)\b)
    """,
    editing=r"""
        (?:proofread|rewrite|rephrase|translate|polish|paraphrase|summari[sz]e) (?:this|the above)\
            (?: {writing}\b|(?= (?:in|into|to|for|so|please)\b|[?.]|\s*+$))
        make (?:this|the above) sound\b  |  is this (?:sentence|grammar) correct
    """,
    # A page of prose after a colon was not typed just now, while a list may have been.
    long_paste=r"(?<=:) *+\n\s*+(?![-*•\d\[])(?=[\s\S]{800})",
    first_line=r"""
        (?:from|subject|to|cc):\s|dear \w|chapter \d|-+ ?(?:forwarded|original) message|#{1,3} \w
        (?:hi|hello|hey) (?!there|again|claude|chatgpt|cofio)\w+,\n
    """,
)
_SYSTEM_PROMPT = _GRAMMAR.pattern(r"(?:^|\n|[.!] )\W{0,4}{system_prompt}")
# What follows one of these is made up, or somebody else's.
_HANDOVER = _GRAMMAR.pattern(r"""
    \b(?=[a-z]{2})(?:{fiction}|{pasting})  |  (?<![^\n]){first_line}  |  {long_paste}
    (?P<kept>{lead_in}{request})
""")
# Nothing announced the text before one of these, but it was a story, a letter, a draft or a sum.
_AFTERWORD = _GRAMMAR.pattern(r"""
    (?:\[…\]|[,!?]") (?:s?he|I|{capital}\w+) (?:said|would say|asked|replied|whisper|mutter|shout)
    \n(?:sincerely|yours \w+ly|(?:kind|best|warm) regards),? *+\n
    \bhow many [^\n.?]{0,40}\b(?:left|are there|in total|altogether)\?  |  (?:twice|times) as old
    (?<![^\n.!?]) ?(?:(?:can|could) you |please )*+{editing}[^\n:.]{0,60}+\.?\s*+$
""")
_OWN_VOICE_AGAIN = _GRAMMAR.pattern(r"""
    \n\n(?=(?:btw|by the way|anyway|for context|fyi|unrelated|for the record)\b)
    \n\n(?=[^\n]{0,300}\b(?:should|do|can) I (?:reply|respond|answer|say)\b[^\n]*+\s*+$)
    \n(?<=…\]\n)\n
""")
_OWN_LABEL = _GRAMMAR.pattern(r"""
    (?:user|me|human|note|tip|question|problem|status|update|fyi|btw|ps|context|background): *+
    (?:reminder|important|correction|also|edit|(?:\w+ )?news|(?:fun )?fact): *+
    (?:heads up|about me|quick \w+|one (?:more )?thing): *+
""")
_NOT_PROSE = re.compile(
    r"^(?:\t| {4})|^\s*+(?:[>|$#@{}<\[]|//|/\*|-- |\d{4}-\d\d-\d\d|\d\d:\d\d"
    r"|(?:ERROR|WARN\w*|INFO|DEBUG|FATAL|Traceback|\w+(?:Error|Exception))[: ]"
    r"|File \"|import .{1,200} from ['\"]"
    r"|(?:def|class|import|const|let|var|return|func|fn) \S++(?:$|[:(]| [={]))"
    r"|[{}]$|\);?$(?<!\w\))|^[\w.]++(?: ?= ?\S|\()"
)
_QUOTED = re.compile(r"""`[^`\n]*+`|"[^"]*+(?:"|\Z)(?<!\d"\Z)|(?<!\w)'(?:[^'\n]|\b'\b){1,300}+'""")
_SPEECH = re.compile(r"\b(?:i|i'm|my|we|our|always|never)\b|[.!?;] ", re.IGNORECASE)
_INCHES = re.compile(r"""(?:(?<=[ ']\d)|(?<=[ ']\d\d))"(?=[ .,]|$)""")
_LONGEST_TITLE = 7


def own_words(text: str) -> str:
    """The message without code, quotations, pasted material, fiction and Cofio's block."""
    text = _ends(_FENCE.sub(f"\n\n{GAP}\n\n", text).rpartition(_BLOCK_END)[2])
    for mark, plain in _PLAIN_MARKS.items():
        text = text.replace(mark, plain)
    text = "\n\n".join(map(_without_block, text.split("\n\n")))
    if _SYSTEM_PROMPT.search(text):
        return ""
    if text.count('"') % 2:
        text = _INCHES.sub(" inch", text)
    parts = _OWN_VOICE_AGAIN.split(_QUOTED.sub(_unless_title, text))
    return "\n".join(line for part in parts for line in _own_lines(_without_pasted(part)))


def _ends(text: str) -> str:
    if len(text) <= HEAD + TAIL:
        return text
    # Half a sentence may say the opposite of the whole.
    head = text[: max(text.rfind("\n", 0, HEAD), text.rfind(". ", 0, HEAD)) + 1]
    last_paragraph = text[-TAIL:].rstrip().rpartition("\n\n")
    return f"{head}\n\n{last_paragraph[2] if last_paragraph[1] else ''}"


def _without_block(paragraph: str) -> str:
    """A block that has lost its tags is known by its headings."""
    if not (heading := _BLOCK_HEADING.search(paragraph)):
        return paragraph
    lines = paragraph[: heading.start()].split("\n")
    if heading[0].startswith("#"):
        lines += paragraph[heading.end() :].split("\n")[1:]
    return "\n".join(line for line in lines if not line.lstrip().startswith(("-", "#")))


def _without_pasted(text: str) -> str:
    handover = _HANDOVER.search(text)
    afterword = _AFTERWORD.search(text)
    if afterword and not (handover and handover.end() <= afterword.start()):
        return ""
    return text[: handover.start()] + (handover["kept"] or "") + GAP if handover else text


def _unless_title(quoted: re.Match[str]) -> str:
    """A title or a command is a part of the user's sentence."""
    short = quoted[0].count(" ") < _LONGEST_TITLE and "\n" not in quoted[0]
    return quoted[0] if short and not _SPEECH.search(quoted[0]) else GAP


def _own_lines(text: str) -> Iterator[str]:
    for line in text.split("\n"):
        bare = _BULLET.sub("", line.strip())
        if label := _OWN_LABEL.match(bare):
            bare = bare[label.end() :]
        if bare and not (_NOT_PROSE.search(line) or bare.startswith("[")):
            yield bare
