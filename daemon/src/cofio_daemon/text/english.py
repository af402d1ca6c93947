"""Lists of English words."""


def word_set(words: str) -> frozenset[str]:
    return frozenset(words.split())


STOP_WORDS = word_set("""
    a an the this that these those some any each every all both either such other another
    i me my mine myself we us our ours ourselves you your yours yourself yourselves
    he him his himself she her hers herself it its itself they them their theirs themselves
    i'm i've i'd i'll we're we've we'd we'll you're you've you'd you'll he's he'd he'll
    she's she'd she'll it's it'd it'll they're they've they'd they'll that's there's here's let's
    what which who whom whose when where why how what's who's when's where's how's
    am is are was were be been being have has had having do does did doing done
    will would shall should can could might must
    isn't aren't wasn't weren't hasn't haven't hadn't don't doesn't didn't won't wouldn't
    shouldn't can't cannot couldn't not no nor
    and or but if then else so because as while than though although whether
    of at by for with about against between among into onto through during before after
    above below to from up down in out on off over under again upon within
    here there very too just also only more most much many own same ever
""")

# A stemmer joins "paint" and "painted", but not "buy" and "bought". Forms that are also common
# words of their own (left, saw, rose, lay, found) are not here.
_FORMS = """
    become: became | begin: began begun | break: broke broken | bring: brought | build: built
    buy: bought | catch: caught | choose: chose chosen | come: came | draw: drew drawn
    drink: drank drunk | drive: drove driven | eat: ate eaten | fall: fell fallen | feed: fed
    feel: felt | fight: fought | fly: flew flown | forget: forgot forgotten | freeze: froze frozen
    get: got gotten | give: gave given | go: went gone goes | grow: grew grown | hear: heard
    hide: hid hidden | hold: held | keep: kept | know: knew known | lead: led | learn: learnt
    lend: lent | lose: lost | make: made | mean: meant | meet: met | pay: paid | ride: rode ridden
    run: ran | say: said | see: seen | seek: sought | sell: sold | send: sent | sing: sang sung
    sleep: slept | speak: spoke spoken | spend: spent | stand: stood | steal: stole stolen
    swim: swam swum | take: took taken | teach: taught | tell: told | think: thought
    throw: threw thrown | understand: understood | wake: woke woken | wear: wore worn | win: won
    write: wrote written | child: children | foot: feet | man: men | mouse: mice | tooth: teeth
    wife: wives | woman: women
"""
IRREGULAR_FORMS = {
    form: base.strip()
    for entry in _FORMS.strip().replace("\n", "|").split("|")
    for base, forms in [entry.split(":")]
    for form in forms.split()
}
