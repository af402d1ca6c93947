"""Lasting facts and tastes of the speaker and of those near them."""

from cofio_daemon.learn.rules.patterns import Grammar
from cofio_daemon.learn.rules.wording import saying

# What follows "I am" or "my sister is".
_STATES = r"""
    (?:\w+ly |very |\d+ \w+ )?{trait}(?: (?:and|with|to|now|since|for|by)\b.*)?
    (?:\w+ly |very )?(?:allergic|intolerant|sensitive) to (?!meetings|work|mornings|people).+
    (?:afraid|scared|terrified) of (?:flying|driving|(?!\w+ing\b|an? ).+)
    (?:originally )?from (?:(?:the )?{proper}|\w+)(?:, {proper})?(?: originally)?
    (?:turning )?\d\d?(?:(?:,| and) \d\d?)*(?: (?:years?|months?)(?: old)?| ?yo)?(?: {when})?
    \d\d(?: years old)? and {adv}{trait}  |  (?:responsible for|in charge of) {thing}
    (?:doing|working on|finishing|getting) (?:an?|my) (?:phd|master'?s|mba|degree|apprentice).*
    \d\S* ?\w* tall  |  \d(?:'\d| f(?:oo|ee)?t\b).*  |  \d+ ?(?:cm|kg|lbs)  |  (?:named|called) .+
    on (?:an? |the )?(?:\S+ ){1,2}(?:diet|team|visa)\b.*  |  between jobs  |  dating .*{proper}
    on (?:keto|\w+ leave|{medicine}|an? mac|{technology})\b.*  |  using {technology}.*
    (?:freelancing|job hunting|homeschooling|breastfeeding|working (?:remotely|part.time))(?: now)?
    (?:the|(?:the|our) \w+) (?:treasurer|secretary|chair|captain|president)(?: of .+)?
    in (?:my |\w+ )?(?:\d0s|grade|\w+ year (?:of|at) .+|college|(?:high|med|law|grad) school)
    in (?:sales|marketing|finance|tech|healthcare|the (?:army|navy|military)|a wheelchair|a band)
    (?:new to|(?:good|bad) at|(?:experienced|proficient) (?:with|in)) (?!the |\w+ing ){thing}
    (?:studying|majoring in|learning|pursuing|renovating|enrolled in) (?!{vaguely}|so ){thing}
    taking (?:{word} ){1,4}(?:class|classes|course|lessons)\b.*  |  taking {medicine}.*
    (?:going|flying|travell?ing|(?:planning|going on) an? (?:\w+ )?(?:trip|vacation|holiday)) \
        to {proper} (?:(?:in|on|next|this) {calendar}|next year).*
    moving to {capital}.+  |  getting married.*  |  expecting (?:a baby|twins|(?:my|our) \w+ \w+).*
    an? (?!(?:\w+ )?{figurative})(?:{word} ){0,3}(?:{job}|{pet}|{kin}|{trait}|{sort})(?: [^,]+)?
"""
# What follows "I have".
_POSSESSIONS = r"""
    (?:no |an? |any |{number} )?(?:{modifier} ){0,3}{possession}(?:,? (?:{sequel}|{when}).*|, .+)?
    (?:an?|{number}) (?!{technical})(?:{modifier} ){1,3}(?:named|called) {capital}\w+
    an? (?!{technical}|plan )(?:(?:19|20)\d\d )?(?:{name}|{belonging}(?= \d))(?: \S*\d\S*)?
    (?:been having )?(?:trouble|difficulty) (?:sleeping|hearing|walking|reading)
    (?:lived|worked) (?:in|at|as) .+ (?:for|since) .+  |  been using {capital}.+
    been (?:an? )?(?:{trait}|member\b).*  |  been {pursuing}
    been (?!{meaning})\w+ing(?: \S+){0,4} (?:for (?:\S+ ){1,3}(?:years|months)|since \d+)(?: now)?
    been (?:{sport}|going to the gym|waking up at [\d:]+(?: ?am)?) {routine}.*
"""
# The simple present of a verb of doing tells of a habit.
_HABITS = r"""
    (?!uses? (?:an?|some) (?!(?:\S+ ){0,2}(?:{capital}|{technology}|{belonging}))){doing} {plain}
    (?!use|watch|own|play|sell|wear){doing}(?: a lot)?  |  reads? (?:a lot of|mostly) {plain}
    (?:lives?|works?) (?:in|at|for|as|(?<!work )near|with(?= my| an? | {capital})) {plain}
    lives? (?:alone|(?:just )?outside|close to|by (?:myself|the)|on (?:my own|the \w+ floor))\b.*
    works? (?:from home|remotely|nights|weekends|\w+ shifts|part[ -]time|full[ -]time|\d).*
    (?:writes?|(?:codes?|programs?) in|works? on|do|does|supports?|banks? with) {name}.*
    knows? (?:{technology}|{language})(?:(?:,| and|, and) {word})*(?: (?:\w+ )?well)?
    (?:runs?|manages?|leads?|maintains?|owns?|hosts?|works? on) {det} (?:{word} ){0,3}{venture}.*
    (?:runs?|manages?) an? (?!(?:\w+ )?(?:{fleeting}|{artifact}|{system}|command|check|risk)).+
    (?<=cannot )(?:eat|drink|have) anything (?!else|more).+
    (?:leads?|manages?|maintains?|owns?) (?:the )?{capital}.+  |  takes? (?:\S+ )?{medicine}.*
    (?:follows?|keeps?) (?:an? (?:\S+ ){1,2}diet|kosher|halal|bees|chickens).*
    (?:suffers? from|speciali[sz]es? in|listens? to|shops? at|looks? after) {plain}
    cares? for my .+  |  comes? from {proper}  |  turns? \d\d?\b.*
    (?:gets?|struggles? with) (?:\w+ )?(?:{condition}|\w+sick|heartburn).*
    go(?:es)? to (?:{capital}.+|(?:\w+ )?(?:school|college|university|daycare|church|gym|therapy))
    (?:wakes? up|gets? up|go(?:es)? to bed) (?:at|around|early|late)\b.*
    (?<=cannot )(?:have|digest|tolerate) {plain}  |  (?:walks?|runs?|takes? the \w+) to work.*
    (?:{everyday}|need|do)(?:e?s)?(?=.* (?<!my ){routine}) \
        (?!to [db]|about |{adv}(?:{past}|found )){thing}
    (?!{mental}|{be}|{past})[a-z]+ (?:{plain} )?\
        (?:for a living|as a hobby|in my (?:spare|free) time)
    (?:usually|always|typically|normally|often|regularly) {everyday}(?:e?s)? (?!the |to be){thing}
"""
_HISTORY = r"""
    (?:was born|grew up|was raised|graduated|was diagnosed|majored in|retired|passed away)(?: .+)?
    (?:got (?:married|engaged|divorced|promoted)|broke up with|had a baby|died|turned \d+)(?: .+)?
    (?:did|got|have|earned) my (?:phd|master'?s|mba|degree|bachelor'?s|undergrad)\b.*
    took up (?!{det}|too |\w+ of)\w+(?: \w+)?(?: {when})?  |  used to (?:smoke|drink)
    used to (?:live|work|play|teach|smoke|be an?) .+  |  (?:got|started) a (?:new )?job .+
    (?:studied|lived|worked) (?=.*(?:at|in|for) {capital}|as an? |\w+ (?:at|in) \w+$).+
    (?:moved|relocated) to (?!{technology})(?:(?:the )?{proper}|a new (?:house|flat|ap\w+))\
        (?: {when})?
    (?:quit|stopped|gave up) (?:{sport}|(?:play|smok|drink|eat|vap|us)ing|going to)(?: .+)?
    (?:quit|gave up) (?:my job|coffee|alcohol|caffeine|sugar|meat|dairy|social media)\b.*
    (?:became|went) (?:an? )?(?:{trait}|{kin}|{job}|citizen).*  |  had (?:\w+ ){0,2}surgery.*
    (?:broke|tore|sprained|injured) my (?:\w+ )?(?:wrist|arm|leg|ankle|knee|back|acl|foot|hip).*
    (?:adopted|inherited|joined|enrolled in|published|founded|earned) {acquired}
    (?:launched|opened|started) (?=(?:{word} ){1,4}{venture}){acquired}
    (?:bought|purchased|sold|got(?: myself)?(?= an? )) (?=an? |my |our |{number}){durable}
    attended (?:the )?(?:{proper} )?(?:university|college|school)\b.*  |  switched to an? {thing}
    (?:ran|completed|finished|passed) {det} (?:{word} ){0,3}(?:marathon|\d+k|triathlon|degree)\b.*
    (?:completed|passed) (?:an?|my|the(?= {capital})) (?:{word} ){0,3}(?:course|exam|certif).*
    (?:started|took up) (?:{pursuing}|(?:\w+ing|yoga|therapy|pilates)(?: {when})?)
"""
_GRAMMAR = Grammar(
    state=_STATES,
    had=_POSSESSIONS,
    habit=_HABITS,
    history=_HISTORY,
    near=r"""
        (?:my|our) (?:{word} ){0,2}?(?:{kin}|{pet})(?:,? {proper},?| [a-z]+(?= (?:is|\w+s) ))??
    """,
    person=r"(?:I|my \w+ and I|{near}) {adv}",
    # An object that is not at hand, as in "I play the video", nor a figure of speech.
    plain=r"(?!the (?!{capital}|{general})|{figure}|(?:\w+ ){0,2}{artifact}){thing}",
    general=r"""
        cello|piano|guitar|violin|drums|bass|flute|\w+(?:phone|et)\b|gym|city|countryside|suburbs
        \w+ (?:industry|sector|service)
    """,
    figure=r"""
        around|myself|for (?:\w+one|a couple|about)|many hats|a society|to \w+ (?:an?|the)\b
        (?:\w+ )?(?:fear|hope|denial)\b|my (?!own|\w+'s|\w* ?{kin})|an? \S+ pace|\d+$
    """,
    acquired=r"""
        (?=(?:an?|my|our|{number}|new)\b|(?:the )?{capital})\
        (?!\w+ (?:{artifact}|(?:\w+ )?(?:call|meeting|argument|bet)\b)){thing}
    """,
    # Most of what is bought is used up or forgotten.
    durable=r"""
        \w+ (?:(?:{modifier}|used) ){0,3}(?:{pet}|{belonging}|{capital}\w* \S*\d\S*)\
        (?! for my)(?:,? (?:{sequel}|{when}|on\b).*)?
    """,
    technical=r"(?:{word} ){0,3}(?:{artifact}|{technology}|{system})",
    modifier=r"(?!(?:to|my|the|of|with|about|for|in|on|at|that|million|found)\b|{past}(?!-)){word}",
    possession=r"{kin}|{pet}|{belonging}|{condition}|boys|girls|years of (?:\w+ )?experience",
    sequel=r"(?:named|called|and|who|with|in|to|from|of|that|at|for|aged?)\b|{capital}|\(",
    figurative=r"""
        (?:the|fictional|bit|little|lot|tad|fan|idiot|mess|fool|moron|joke|failure|genius|pain)\b
        (?:disaster|nightmare|dummy|loser|jerk|step|few|couple|believer|sucker|goner)\b
        (?:beginner|(?:casual|regular|new|heavy|light) (?:player|user|reader|viewer))$
    """,
    sort=r"""
        (?:person|owl|bird|member|citizen|resident|veteran|graduate|woman|man|guy|enthusiast)\b
        (?:introvert|extrovert|freshman|sophomore|junior|senior|\w{3,}(?:er|ist|ian))\b(?! of my)
    """,
    sport=r"(?:running|swimming|cycling|climbing|lifting|meditating|(?:doing )?(?:yoga|pilates))\b",
    pursuing=r"""
        (?:play|learn|study|practi[cs]|collect|teach|volunteer|coach)ing (?!{vaguely}){plain}
        (?:tak|attend)ing (?!the )(?:{word} ){1,4}(?:class|classes|courses?|lessons)\b.*
        taking {medicine}.*  |  doing {sport}.*
    """,
    meaning=r"(?:try|think|mean|want|struggl|hav|hop|plann|aim|look|feel|gett|do)ing\b",
    vaguely=r"(?:some|a lot|more|about|around|with|well|for|since|at|\w+ly|a ton)\b",
    mental=r"(?:think|want|need|feel|get|wonder|just|do|have|try|like|would|can|will|was|look)s?\b",
    everyday=r"""
        go|run|walk|take|wake|get up|sleep|work|cook|bake|read|swim|cycle|exercise|train|shop|fly
        visit|attend|watch|listen|meet|call|have|spend|write|buy|pay|order|skip
    """,
    liking=r"""
        (?:like|love|enjoy|hate|dislike|adore|detest|loathe|despise|avoid|prefer)s?|cannot stand
        (?<=not )(?:really )?care for|{have} (?:always|never) (?:loved|liked|hated|enjoyed)
        {be} {adv}(?:not |no longer )?{adv}(?:an? (?:\w+ )?fan of|into|fond of|keen on)
        (?:{be}|{have} always been) {adv}(?:fascinated by|passionate about|obsessed with)
    """,
    # "The" mostly points at something that the assistant has just offered.
    liked=r"""
        (?!the |I |not to |being (?!out|in |near)|(?:\w+ing )?all |both |myself|an? .*, \
            |(?<!prefer )to (?!{doing}|{everyday})|(?<!prefer )an? \w+$|.* for the \w+$\
            |(?:short|long|small|bigg|cheap|simpl)er$){thing}
        when (?:assistants|people) .+
        (?<!like )the (?:{proper}$|outdoors|ocean|beach|sea|mountains|rain|cold|heat|colou?r).*
        (?!{det})(?:{word} ){0,3}(?:answers|responses|explanations).*
    """,
    taste=r"""
        (?:{not} )?{adv}{liking} {liked}  |  {be} an? (?:\S+ ){1,3}fan
        would (?:much |always )?rather (?!not).+ than .+  |  do not want to (?:eat|drink) \w+
    """,
    favourite=r"my (?:all-time |least |absolute )?(?:favou?rite|preferred|go-to)",
    # Whatever follows "my birthday is" is a fact, while "my car is" may go on "making a noise".
    attribute=r"""
        birthday|birthdate|date of birth|anniversary|age|height|weight|(?:blood|skin|hair) type
        size|user ?name|handle|e-?mail|address|\w+ number|nickname|surname|last name|hometown|major
        degree|hobby|hobbies|nationality|sign|editor|ide|shell|os|distro|browser|stack|bank|commute
        rent|salary|(?:working|work|office) hours|allergies|\w+ order|dose|background|diet|religion
        (?:monthly|weekly|annual|grocery) budget
    """,
    # The next one would replace it, though both hold.
    one_of_many=r"""
        (?:\w+ )?(?:order|ticket|case|tracking|invoice|booking|confirmation|reference|flight) number
    """,
    complaint=r"""
        (?:not|so|too|very|pretty|quite|really|still|just|wrong|slow|\w+ed)\b
        an? {figurative}|\w+ing\b(?! and|,)
    """,
    my_thing=r"""
        (?:my|our(?= (?:house|home|flat|apartment|car|lease|mortgage) )) \
        (?:(?!{fleeting}|{artifact}|{kin}|{pet})\w+ ){1,3}
    """,
    of_a_thing=r"""
        is an? (?=.*(?:{capital}|\d|{belonging}|hybrid|diesel|electric|manual))\S+(?: \S+){0,5}
        is (?:called |in )?{name}(?: \d+)?
        is on the \w+ floor  |  is \d+ (?:years old|sq|m2).*  |  (?:was built|expires|renews) .+
        (?:ends?|starts?|is due) (?:in|on|at) (?:the )?(?:\d|{calendar}).*  |  runs {capital}.+
        (?<=thesis )is (?:about|on) .+
    """,
)
_FOR_NOW = _GRAMMAR.pattern(r"\b(?:today|tonight|for now|this (?:morning|evening|time)|tomorrow)\b")

RULES = (
    *_GRAMMAR.rules(
        saying("preference", unless=_FOR_NOW),
        r"""
        I {adv}{taste}
        {favourite} (?!part|so far|one|bit|of|{passing}).+ {be} .+
        """,
    ),
    *_GRAMMAR.rules(
        saying("preference", r"\3 \2 \1"), r"({word}(?: {word}){0,4}) (is|are) ({favourite} .+)"
    ),
    *_GRAMMAR.rules(
        saying("preference", r"I do not like \1"),
        r"({word}(?: {word}){0,2}) {be} {adv}not {adv}my (?:thing|cup of tea)",
    ),
    *_GRAMMAR.rules(
        saying("fact", unless=_FOR_NOW),
        r"""
        {person}{be} {adv}(?:not (?!an? (?:\w+ )?{job}$)|no longer )?{state}
        {person}(?:{not} )?{adv}(?:{have} {adv}{had}|{habit})
        {near}(?: {adv}{taste}| is {proper}|'s (?:name|birthday) is .+)
        {proper} is my (?:{word} ){0,2}(?:{kin}|{pet})
        we {adv}(?:have|own) (?:an?|{number}) (?:{word} ){0,2}(?:{kin}|{pet}|year.old|house|car\b).*
        we {adv}live (?:in|on) an? (?!world|time|society|age|era).*
        we are (?:expecting (?:a baby|twins|our)|getting married).*
        (?:my|our(?= \w* ?anniversary)) (?!{one_of_many})(?:{word} ){0,2}{attribute} {be} \
            (?!{complaint}).+
        (?:my|our) wedding is (?:on |in )?(?:the )?(?:\d|{calendar}).*
        {my_thing}{of_a_thing}
        \w+(?: \w+)? gives? me (?:\w+ )?(?:{condition}|heartburn|headaches|hives)
        """,
    ),
    *_GRAMMAR.rules(saying("fact"), r"(?:we {adv}|{person}){history}"),
    *_GRAMMAR.rules(saying("fact", r'my pronouns are "\1"'), r"my pronouns are (\w+/\w+)"),
)

#: What the user asks to have remembered needs no known verb. These read a whole sentence.
DICTATED = _GRAMMAR.rules(
    saying("fact", r"\1", team=True, unless=_FOR_NOW),
    r"""
    (?:(?:also|and|oh|please),? )*remember(?: that|(?: this)?:| (?=(?:I|my|our) )) ?\
        (?!to |when |time |{imperative}|.*\b(?:{artifact}|audience|persona\b))\
        ((?:[^\s?]++ ){2,}[^\s?]+?)[.!]*
    """,
)
