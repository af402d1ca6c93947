"""Words that tell a proper name from its lookalikes. All are in lower case."""

from cofio_daemon.text.english import word_set

WEEKDAYS = word_set("monday tuesday wednesday thursday friday saturday sunday")

#: Written with a capital, yet alone they name no person, place or thing.
NOT_NAMES = WEEKDAYS | word_set("""
    mon tue tues wed thu thur thurs fri
    sat sun mondays tuesdays wednesdays thursdays fridays saturdays sundays
    january february march april may june july august september october november december
    jan feb mar apr jun jul aug sep sept oct nov dec christmas easter halloween thanksgiving
    african american arab arabic asian australian austrian belgian brazilian british buddhist
    canadian cantonese catholic chinese czech danish dutch egyptian english european finnish french
    german greek hawaiian hebrew hindi hindu hungarian indian indonesian irish islamic israeli
    italian japanese jewish korean latin mandarin mediterranean mexican moroccan muslim nordic
    norwegian persian polish portuguese romanian russian scandinavian scottish spanish swedish swiss
    thai turkish ukrainian vietnamese welsh eastern western northern southern
    celsius fahrenheit internet wi-fi wifi phd god mom mum dad grandma grandpa user assistant
    kbps mbps gbps ph.d true false null nan t-shirt t-shirts x-ray ctrl alt cmd esc
""")

#: They belong to the name that follows them, in speech; in a graph they would make a second node.
TITLES = word_set(
    "mr mrs ms mx dr prof professor doctor sir aunt uncle president ceo cfo coo cto vp"
)

#: Abbreviations of kinds of things, units and chat. IBM and NASA name one thing each.
GENERIC_ACRONYMS = word_set("""
    ac acl ad adhd adr afaik ai aka am api ar arr asap ascii atm b2b b2c ba bbq bc bce bmi bpm btw
    ca cac cad cd cdn ce ceo cest cet cfo ci cio cli cms coo cors cpu crm crud csrf css cst csv ct
    cta cto cv dag db dba diy dj dm dna dns dob dom dsl dslr dst dvd e2e ebitda edt eod eol eow erp
    est et eta etl eur ev faq fifo fixme fk fps ftp fyi gb gbp gdp ghz gib gif gmt gpa gps gpu gui
    hd hdd hdmi hdr hiit hq hr html http https hvac iam id ide ii iii imo io iot ip ipo ira iso ist
    it iv ix jit jpeg jpg json jwt kb kib kpi lan lcd led lgbt lgbtq lgtm llc llm lru lts mb mba md
    mfa mhz mib ml mp3 mp4 mr mri mrr ms mst mvp nb nda nlp npc ocr ok okr oled oom orm os otp pb pc
    pdf pdt pii pin pk pm png poc pov pr ps pst pt pto ptsd q&a qa qps qr r&d rag ram rca readme
    rest rfc rgb rnn roi rpc rpg rps rss rsvp rto rv saas sdk seo sha sim sku sla slo sms smtp sop
    spf sql sre ssd ssh ssl ssn sso suv svg tb tba tbd tcp tdd til tldr tls todo toml tsv ttl tv uat
    udp ui uri url usb usb-c usd utc utf uuid uv ux vat vi vii viii vip vm vp vpc vpn vr wal wfh wip
    xml xss yaml
""")

#: SHA-256 has the shape of a ticket.
STANDARDS = word_set("aes base covid crc fips http ieee ipv iso md rsa sha tls utc gmt utf")

#: Ordinary words that begin names: New York, Project Atlas.
OPENERS = word_set("""
    new north south east west central united saint mount lake fort cape port project operation
    royal national international general grand red golden visual
""")

#: Ordinary words that end a name or stand before its "of": Hyde Park, Bank of America.
HEADS = word_set("""
    academy agency airlines airport association avenue bank bay beach board bridge bureau canyon
    cathedral center centre church city club college commission company corp corporation council
    county court department duke empire festival foundation gallery group gulf hall hospital hotel
    house inc institute island islands isle king kingdom labs lake league library ltd ministry
    mountains museum office palace park queen republic river road school sea society square states
    station statue street studios temple tower union university valley
""")

#: Small words inside a name: Ludwig van Beethoven, Rio de Janeiro.
PARTICLES = word_set("al bin da de del della den der di dos du el ibn la le van von")

#: Names that look like a form of an ordinary word: James is no plural of jam.
DISGUISED_NAMES = word_set("""
    ames banks brooks carly clarence clement clive constance dolly emily florence france holly
    james jared jules laurence lawrence lily louise mars miles molly polly providence reed rails
    sally shelly terence terrence wales wells willy windows
""")

#: Ordinary words and months that are also given names, and the verbs that show them to be.
GIVEN_NAMES = word_set("april august autumn faith hope jan jean joy june max may summer will")
VERBS_OF_PEOPLE = word_set("""
    asked hates joined leads likes lives loves manages married owns prefers reports said says
    thinks told wants works
""")

#: After these, and after a verb, even an ordinary word with a capital is a name: "at Target".
NAMING_WORDS = word_set("""
    at called for from in named near on project team to with
    boss brother cat colleague daughter dog friend husband manager sister son wife
""")

#: What follows the hyphen in "Oslo-based" is no part of the name.
TAILS = word_set("""
    area backed based born bound branded compatible era free friendly hosted inspired led like made
    managed native only owned powered ready related run shaped side specific style themed wide
""")
