"""Cuts a message into sentences in plain spelling."""

import re

from cofio_daemon.learn.rules.cleaning import GAP
from cofio_daemon.learn.rules.patterns import Grammar, pattern

_SPELLINGS = {
    written: plain.strip()
    for entry in """
        I: i | I am: i'm im iam | I have: i've ive | I would: i'd | I will: i'll | we are: we're
        we have: we've weve | we will: we'll | we would: we'd | you are: you're youre | you: u
        it is: it's | that is: that's thats | he is: he's hes | she is: she's shes | name is: name's
        what is: what's whats | they are: they're theyre | do not: don't dont | cannot: can't cant
        does not: doesn't doesnt | did not: didn't didnt | is not: isn't isnt | will not: won't wont
        are not: aren't arent | have not: haven't havent | has not: hasn't | was not: wasn't wasnt
        should not: shouldn't shouldnt | would not: wouldn't | must not: mustn't | want to: wanna
        going to: gonna | please: pls plz | because: cuz coz bc becuase becasue | the: teh
        and: adn | have: hav ahve | prefer: perfer preffer prefere | allergic: alergic allergik
        favorite: fav fave favorit | always: alway allways alwasy | really: realy rly | name: naem
        work: wrok | live: liev | with: wiht w/ | years: yrs | girlfriend: gf | boyfriend: bf
        birthday: bday | kind of: kinda | vegetarian: vegitarian | manager: manger | a lot: alot
    """.strip()
    .replace("\n", "|")
    .split("|")
    for plain, forms in [entry.split(":")]
    for written in forms.split()
}
_TOKEN = re.compile(r"(?<!\S)[A-Za-z][A-Za-z'/]*+(?=[.,!?:;]*+(?:\s|$))")
_EMOJI = re.compile(r"[\u2600-\u27bf\ufe0f\U0001f300-\U0001faff*]++|(?<!\S)[:;]-?[()DP](?!\w)")
_SENTENCE_END = re.compile(
    r"\n|(?<=[.!?])(?<!\b[A-Z]\.)(?<!\b(?:Dr|Mr|Ms|St|Mt|Jr|vs)\.)(?<!Mrs\.)(?<!\.[gem]\.) "
)
_JOKE = pattern(r"\b(?:jk|j/k|kidding|joking|yeah right|sarcasm|as if I)\b|(?<!\S)/s\b|🙄|🙃")

# What stands before one of these no longer holds as it was said.
_SECOND_THOUGHT = pattern(r"""
    (?:^|(?<=[,;.!-] ))(?:no,? wait|wait,? no|actually,? no|not really|(?:scratch|ignore) that\
        |(?:oops,? |sorry,? )?typo|just testing(?: you)?)(?:[,.!;:]|$)
    \b(?:sorry|oops|no|wait|my bad),? I meant?\b(?! to (?!say))(?: to say)?  |  \bsaid no ?one\b
    ^(?:no|oops|sorry),? that is (?:wrong|not right|(?:the|my) old)\b
    ^(?:well,? )?(?=except (?!for ))  |  ^well,? (?=(?:unless|until) )
    , I (?:think|guess|believe)\W*+$
    \bbut (?:then )?(?:I |we )?(?:(?:switched|went|moved|rolled) back|reverted|changed \w+ minds?)\b
    \bbut (?:it|that) (?:should|is (?:meant|supposed) to) be (?=\d|{capital})
""")

_INTRODUCTION = pattern(
    r"^((?:hi|hello|hey)\W++I am )([a-z]+)(?=, an? | and I (?:live|work|am an?) | from )"
)
_ON_THE_LINE = pattern(
    r"^(?:hi|hello|hey|good (?:morning|afternoon|evening))(?: there)?[ ,!]++"
    r"(?:(?:this is|its|it is) (?={proper}(?: here| again)?(?:[.,!]|$| from | and ))"
    r"|(?={proper} here\b))(?!{job}|{technology}|{famous}|\S*(?-i:[A-Z]{2}))({proper})"
    r"(?: here| again)?(?: from {proper})?,?"
)
_SHOUTED_WORD = re.compile(r"(?<![\w`\"/.-])[A-Z][A-Z']*+(?![\w`\"/-]|\.\w)")
_ACRONYM = pattern(r"(?=.{2,3}$)(?:{technology}|{famous}|{place})|(?:[^aeiouy']+|json|api|url)$")
_GRAMMAR = Grammar(
    aside=r"""
        btw|by the way|fyi|tbh|lol|haha|though|actually|thanks|thank you|ok|okay|unfortunately
        honestly|and|so|but
    """,
    opener=r"""
        {aside}|also|well|oh|ah|hey|hi|hello|yes|yeah|yep|nope|nah|hmm+|um+|ugh|anyways?|basically
        however|plus|great|perfect|cool|awesome|nice|yay|wow|sorry|oops|personally|luckily|because
        for (?:context|reference|the record)|just so you know|to be honest|in general|these days
        as (?:you know|I said|I mentioned)|scratch that|good news|correction|given that|although
        (?:no|finally|since|now|now that)(?=[,.!]| (?:I|my|we|it|that)\b)|even though
        (?:morning|there)(?=[,!])|as(?= I (?:am|have|live|work))
        (?:please )?(?:remember|note|keep in mind|do not forget)(?: that|(?=[:,]| (?:I|my|we|our) ))
    """,
)
_OPENING = _GRAMMAR.pattern(r"(?:{opener}\b(?!-\w)[\s,:!.-]*+|[\s,(-])*+")
_CLOSING = _GRAMMAR.pattern(
    r"(?:[ ,]{1,3}+(?:{aside}|too|anyway|as well|please|thx|cheers|you know)){1,4}$"
)
_LONGEST_SENTENCE = 800


def sentences(text: str) -> list[str]:
    """A joke is left out, with the sentence before it if it only says "just kidding".

    So is what the speaker takes back.
    """
    kept: list[str] = []
    for sentence in _SENTENCE_END.split(text):
        if len(sentence) > _LONGEST_SENTENCE:
            sentence = sentence[:_LONGEST_SENTENCE] + GAP
        if not _JOKE.search(sentence):
            plain = " ".join(_TOKEN.sub(_respelled, _EMOJI.sub("", _lowered(sentence))).split())
            plain = _ON_THE_LINE.sub(lambda said: f"my name is {said[1].rstrip('.')};", plain)
            *taken_back, plain = _SECOND_THOUGHT.split(plain)
            if taken_back and not bare(taken_back[0]):
                del kept[-1:]
            kept.append(_INTRODUCTION.sub(lambda said: said[1] + said[2].title(), plain.strip()))
        elif sentence.count(" ") < 3:
            del kept[-1:]
    return kept


def bare(text: str) -> str:
    """Without "by the way" and the like at either end."""
    return _CLOSING.sub("", _OPENING.sub("", text, count=1).rstrip(".!?,:;…- "))


def _lowered(sentence: str) -> str:
    """A sentence that is all in capitals is shouted, and its capitals mark no names."""
    if not sentence.isupper() or sentence.count(" ") < 2:
        return sentence
    return _SHOUTED_WORD.sub(lambda w: w[0] if _ACRONYM.match(w[0]) else w[0].lower(), sentence)


def _respelled(token: re.Match[str]) -> str:
    word = token[0]
    return word if word.isupper() and "'" not in word else _SPELLINGS.get(word.lower(), word)
