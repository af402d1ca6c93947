"""What a customer says of their account: plan, address, device, and how to reach them."""

import re

from cofio_daemon.learn.findings import Finding, Statement
from cofio_daemon.learn.rules.patterns import Context, Grammar, Reader
from cofio_daemon.learn.rules.wording import saying, stands_alone, statement, third_person

_GRAMMAR = Grammar(
    we=r"(?:I|we) {adv}",
    tier=r"""
        free|basic|starter|lite|essentials?|standard|plus|pro|professional|premium|max|ultra
        ultimate|unlimited|bronze|silver|gold|platinum|individual|personal|family|student|team
        business|enterprise|annual|yearly|monthly|prepaid
    """,
    plan=r"""
        (?:the |an? |your )?(?:{proper} )?(?:{tier} ){1,2}(?:plan|tier|tariff|package|subscription\
            |membership)
        (?:the|your) (?!Plan){proper}(?: \d+)? (?:plan|tier|tariff)
    """,
    changed=r"upgraded|downgraded|switched|moved|changed|went",
    street=r"""
        (?:(?:flat|apt|apartment|unit) \w+,? )?\d+[a-z]? (?:{word} ){1,3}(?:street|st|road|rd\
            |avenue|ave|lane|ln|drive|row|close|way|court|crescent|place|terrace|square|gardens\
            |grove|boulevard|blvd)\b(?:,? (?:in )?(?!(?:and|or|is|was|not)\b){word}){0,5}
    """,
    mailbox=r"[\w.+-]++@[\w-]++(?:\.[\w-]++)+",
    digits=r"\+?\(?\d[\d ()-]{5,18}\d",
    # Each comes with a value of its own shape, so "my address is wrong" gives none.
    detail=r"""
        (?:(?:home|billing|delivery|shipping|postal|work) )?address(?={becomes}{street})
        (?:work )?(?:e-?mail(?: address)?|address)(?={becomes}{mailbox})
        (?:(?:(?:phone|mobile|cell|contact|work) )?number|phone|mobile|cell)(?={becomes}{digits})
        (?:post ?code|zip(?: ?code)?|(?:customer|account|member) id)(?={becomes}\S*\d)
    """,
    becomes=r" (?:is(?: now)?|(?:has )?changed to|to) ",
    value=r"{street}|{mailbox}|{digits}|\S*\d\S*(?: \d\w\w)?",
    device=r"""
        (?:an?|the) (?:new )?(?:(?:google|samsung|apple) )?(?:iphone|ipad|pixel|galaxy|macbook\
            |chromebook|android(?: phone| tablet)?)(?: (?:[a-z]?\d+\w?|pro|max|mini|air|ultra|se))*
    """,
    model=r"""
        (?:an?|the) (?!{calendar}|{artifact}|{passing}|(?:step|line|status|http)\b){name} \d\d?
        (?:an?|the) (?:hub|router|modem|box|{belonging}) \d\d?
    """,
    since=r"(?: {when})?",
    channel=r"""
        (?:an? |by )?(?:e-?mails?|texts?|sms|whatsapp|(?:phone )?calls?|phone|post|letters?)
    """,
    reach=r"call|phone|ring|e-?mail|text|message|contact",
    reaching=r"calling|phoning|ringing|e-?mailing|texting|messaging|contacting",
    mailing=r"""
        (?:{word} ){0,2}(?:e-?mails|texts|newsletters?|offers|letters|marketing|promotions|surveys)
    """,
    # Not a name, as in "don't call me Bob", nor one occasion, as in "today".
    when_or_how=r"""
        (?: (?:(?:before|after|between) (?:\d|noon|midnight)[\w: ]*|at (?:work|home|night|weekends)\
            |(?:on|at) (?:the )?(?:weekends|\w+days)|(?:in|during) the (?:day|mornings?|evenings?)\
            |(?:by|via) {channel}))?
    """,
    for_good=r"(?: (?:ever )?again| any ?more| ever| {standing})?",
)
# "Call the user" would also be how to address them.
_PLAIN_VERBS = {"cal": "phone", "pho": "phone", "rin": "phone", "ema": "email", "tex": "text"}
_PLAIN_VERBS |= {"mes": "message", "con": "contact"}
_NOUNS = {"phone": "phone calls", "email": "emails", "text": "texts", "message": "messages"}


def _contact(order: str, wish: str) -> Reader:
    """Of someone who may give no rule, it is kept as a preference."""

    def read(match: re.Match[str], context: Context) -> list[Finding]:
        # A pattern that ignores case also takes a Turkish dotless i for an i.
        if not (verb := _PLAIN_VERBS.get(match["verb"].lower().replace("-", "")[:3])):
            return []
        if context.obeyed:
            return [Statement("rule", f"{order} {verb} the user{match['how']}")]
        return [Statement("preference", f"User {wish} {_NOUNS.get(verb, verb)}{match['how']}")]

    return read


def _no_mailing(match: re.Match[str], context: Context) -> list[Finding]:
    mailing = match["mailing"].removeprefix("your ")
    if not stands_alone(mailing):
        return []
    if not context.obeyed:
        return statement("preference", f"I do not want {mailing}", context)
    return [Statement("rule", f"Do not send the user {third_person(mailing, 'the user')}")]


def _account(match: re.Match[str], context: Context) -> list[Finding]:
    return statement("fact", re.sub(r"(?i)\byour ", "the ", match[0]), context)


FACTS = (
    *_GRAMMAR.rules(
        _account,
        r"""
        {we}(?:{be} {adv}(?:no longer )?(?:on|subscribed to)) {plan}{since}
        {we}(?:no longer )?(?:have(?! an? )|pay for) {plan}{since}
        {we}(?:{changed}(?: back)?(?: from {plan})? to|signed up for|subscribed to) {plan}{since}
        (?:my|our) (?:current |new )?(?:plan|tier|tariff) is (?:now )?(?:{tier}|{plan}){since}
        {we}cancell?ed (?:my|our) (?:{word} )?(?:subscription|membership|contract){since}
        {we}have been an? (?:\w+ )?(?:customer|subscriber) (?:for|since) .+
        {we}(?:live at|moved to) {street}
        I {adv}(?:(?:no longer )?have|use|am (?:using|on)|(?:upgraded|switched) to) {device}{since}
        I {adv}(?:(?:no longer )?have|(?:upgraded|switched) to) {model}{since}
        I {adv}pay (?:by|with|via) (?:direct debit|(?:credit |debit )?card|paypal|invoice\
            |bank transfer)
        I am not (?:very |that |really |at all )?(?:technical|(?:tech|computer)[ -]savvy\
            |good with (?:computers|technology))
        """,
    ),
    *_GRAMMAR.rules(
        saying("fact", r"\1 the \2 plan\3"),
        r"""
        ({we}(?:{be} {adv}on|(?:up|down)graded to)) (basic|plus|pro|premium|enterprise)({since})
        """,
    ),
    *_GRAMMAR.rules(
        saying("fact", r"my \g<detail> is now \g<value>"),
        r"""
        (?:(?:my|our) )?new (?P<detail>{detail}) is (?P<value>{value})
        (?:my|our) (?P<detail>{detail}) (?:is now|(?:has )?changed to) (?P<value>{value})
        (?:{we}(?:changed|updated)|(?:please )?(?:change|update)) (?:my|our) (?P<detail>{detail}) \
            to (?P<value>{value})
        """,
    ),
    *_GRAMMAR.rules(
        saying("fact", r"my \g<detail> is \g<value>"),
        r"(?:my|our(?= address)) (?P<detail>{detail}) is (?P<value>{value})",
    ),
    *_GRAMMAR.rules(
        saying("fact", r"my email is \1"),
        r"(?:you can |please )?(?:reach|contact|e-?mail) me (?:at|on) ({mailbox})",
    ),
    *_GRAMMAR.rules(
        saying("fact", r"my phone number is \1"),
        r"(?:you can |please )?(?:reach|contact|call|ring|text) me (?:at|on) ({digits})",
    ),
    *_GRAMMAR.rules(
        saying("preference", r"I prefer to be contacted by \1"),
        r"""
        (?:by )?(e-?mail|text|sms|whatsapp|phone) (?:is|works) (?:the )?(?:best|easiest)\
            (?: for me| way to (?:reach|contact|get hold of) me)?(?:, \S*[@\d][\S ]*)?
        (?:the )?(?:best|easiest) way to (?:reach|contact) me is (?:by |via )?\
            (e-?mail|text|sms|whatsapp|phone)
        """,
    ),
)

#: A plain "don't" is mostly for the moment, but how to be contacted is meant to last.
CONTACT = (
    *_GRAMMAR.rules(
        _contact("Do not", "does not accept"),
        r"""
        (?:please )?(?:do not(?: ever)?|never) (?P<verb>{reach}) me(?P<how>{when_or_how}){for_good}
        (?:please )?(?:stop|quit) (?P<verb>{reaching}) me(?P<how>{when_or_how})
        """,
    ),
    *_GRAMMAR.rules(
        _contact("Only", "only accepts"),
        r"(?:please )?only (?P<verb>{reach}) me(?= )(?P<how>{when_or_how})",
    ),
    *_GRAMMAR.rules(
        _contact("Feel free to", "now accepts"),
        r"""
        (?:you (?:can|may)|it is (?:ok|okay|fine) to|feel free to) (?P<verb>{reach}) me\
            (?P<how>{when_or_how}) (?:now|again(?: now)?|any ?time|{standing})
        """,
    ),
    *_GRAMMAR.rules(
        _no_mailing,
        r"""
        (?:please )?(?:(?:do not(?: ever)?|never) send|(?:stop|quit) sending) me (?:any more )?\
            (?P<mailing>{mailing}){for_good}
        """,
    ),
)
