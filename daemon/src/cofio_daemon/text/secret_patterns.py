"""What secrets look like, and the words that tell one from talk about one.

Every repeat is bounded, or possessive and entered once per run, which keeps a scan linear.
"""

import re


def _pattern(source: str) -> re.Pattern[str]:
    return re.compile(source, re.ASCII | re.VERBOSE)


def _prefixed(prefixes: str) -> re.Pattern[str]:
    # Lengths are loose: issuers change them. The lookahead spares names such as hf_hub_download.
    return _pattern(rf"""(?:(?<![\w-])|(?<=\\n)) (?P<value>(?:{prefixes})
        (?=[\w.-]{{0,60}}?(?:\d[\w-]{{3}}|\d\d|[a-z][A-Z]|[A-Z]{{2}}|[a-z]{{16}}))
        (?:[\w-]|\.(?=[\w-]*?\d|[\w-]{{16}})){{10,}}+)""")


# Formats are tried only inside runs of this length, which ordinary sentences lack.
RUN = _pattern(r"(?<![\w.:-])[\w.:-]{13,}+")

FORMATS = (
    # Cofio's own is certain enough to need no boundary, as after "%20" or "TOKEN_".
    ("token", _pattern(r"(?P<value>sk-cofio-[0-9a-f]{32,}+)")),
    ("private_key", _prefixed("AGE-SECRET-KEY-1")),
    ("api_key", _prefixed(r"""sk-(?!ssh-|ecdsa-) | [sr]k_(?:live|test)_ | whsec_ | AIza | GOCSPX-
        | SG\.(?=[\w-]{8}) | gsk_ | xai- | pplx- | r8_ | tvly- | lin_api_ | sb_secret_ | PMAK-""")),
    ("api_key", _pattern(r"\b(?P<value>A[KS]IA(?=[A-Z]{0,20}\d|[A-Z]{16})[A-Z0-9]{12,}+)")),
    ("api_key", _pattern(r"\b(?P<value>sk-(?:proj|ant|live|test)-[\w-]{8,}+)")),
    ("token", _prefixed(r"""gh[pousr]_ | github_pat_ | gl(?:pat|dt|rt|ptt|cbt|oas)- | glsa_
        | xox[abeoprs][-.] | xapp- | (?:hf|npm)_(?=[A-Za-z0-9]{12}) | pypi-(?=Ag|[A-Za-z0-9]{16})
        | ya29\. | do[opr]_v1_ | shp(?:at|ca|pa|ss)_ | dckr_pat_ | hvs\. | ntn_ | sntry[su]_
        | ATATT""")),
    ("token", _pattern(r"(?<![\w-]) (?P<value>eyJ[\w-]{6,}+ \.[\w-]{2,}+ (?:\.[\w-]++){1,3})")),
    ("token", _pattern(r"(?<!\d) (?P<value>\d{8,10}:AA[\w-]{30,}+)")),  # Telegram bots
)  # fmt: skip

_PEM = r"(?:[A-Z0-9]{1,12}\ ){0,3}PRIVATE\ KEY(?:\ BLOCK)?\ ?-{4,5}"
_BREAK = r"(?:[\s\"'>,+]|\\{1,2}[nr])"

# Secrets that their place gives away. A pattern is tried only if its clue is in the text.
PLACES = (
    ("private_key", "private key", _pattern(rf"""(?P<value>-----?\ ?BEGIN\ {_PEM} (?:
        (?=.{{0,200}}?(?:[A-Za-z0-9+/]{{16}}|[\r\n]|\\n)|\ ?[A-Za-z0-9+/]++\ ?-)
        (?:[^-]|-(?!---))*+ -----?\ ?END\ {_PEM}
        # Cut short: take the headers and the base64, and leave the prose that follows.
        | (?:{_BREAK}++ (?:Proc-Type|DEK-Info|Version|Comment):[^\n\\]{{0,100}}+){{0,4}}+
          (?:{_BREAK}*+ (?=[A-Za-z0-9+/=]{{20}}|[A-Za-z]++[\d+/=]|[A-Z]{{3}})[A-Za-z0-9+/=]++)++
        ))""")),
    ("token", "hooks", _pattern(r"""(?:hooks\.slack\.com/(?:services|workflows|triggers)
        | discord(?:app)?\.com/api/webhooks) / (?P<value>[\w/-]{12,}+)""")),
    ("token", "bearer ", _pattern(r"""\b(?i:bearer)\ ++
        (?P<value>(?=[\w.~+/-]{0,40}?(?:\d|[a-z][A-Z][a-z]?[A-Z]))[\w.~+/-]{7,}[\w=]=?)""")),
    ("token", "basic ", _pattern(r"\bBasic\ (?P<value>(?=\w{0,40}?[a-z\d][A-Z])[\w+/]{6,}+==?)")),
    ("token", "sig=", _pattern(r"[?&]sig= (?P<value>[\w%+/=-]{20,}+)")),
    ("api_key", "key=", _pattern(r"[?&]key= (?P<value>(?=[A-Za-z]{0,20}\d)[A-Za-z\d]{20}[\w-]*+)")),
    ("password", "://", _pattern(r"""://[^\s:/?#"'\[]{0,128}+ : (?!\d{1,5}[?#,;])
        (?P<value>[^\s/"]{1,256}) @ (?=[\w\[$<{/])""")),
    ("password", "curl ", _pattern(r"""\bcurl\ (?:[^\n]{0,200}?\ )? (?:-u|--user)[\ =]?["']?
        [\w.@-]{1,64}: (?P<value>[^\s"'`]++)""")),
    ("password", " -p", _pattern(r"""\b(?:mysql[a-z]{0,8}\ (?:[^\n|;&]{0,120}?\ )?-p(?!\d+:)
        | sshpass\ -p\ ?) ["']?(?P<value>[^\s"'`]++)""")),
    ("password", ":", _pattern(r"""(?i:passwort|kennwort|wachtwoord|contraseña|senha|mot\ de\ passe
        |hasło|[Пп]ароль|密码|パスワード|비밀번호) [^\n:.]{0,24}+ :\ ?
        (?P<value>(?=[^\s\d]{0,64}+\d)[^\s\[]{6,128}+)""")),
    ("password", "identified by", _pattern(r"IDENTIFIED\ BY\ '(?P<value>[^'\n]++)'")),
    ("password", " password", _pattern(r"""(?<![^\s"'`]) (?!1Password)
        (?P<value>(?=[A-Za-z]{3}\S{0,30}?\d)[^\s"'`]{6,64}+) ["'`]?
        \ (?:is|as)\ (?:my|our|the)\ (?:\w{1,20}\ )?password (?=\ for\ |[.,;!\n]|$)""")),
    ("password", "passphrase", _pattern(r"""[Pp]assphrase(?:\ is|:)\ (?P<value>(?:\ ?\b
        (?!(?:the|in|on|to|of|for|and|not|too|with|by|at|than|when|if|my|your|that|\w+ed)\b)
        [a-z]{2,12}+){4,12}+) (?=[.,;\n]|$)""")),
)  # fmt: skip

_STAGE = "prod|production|staging|dev|test|live|old|new|value|base|confirm|confirmation"

# Names are matched as lower-case words joined by spaces, and the last words decide.
NAMES = _pattern(rf"""(?:^|\ ) (?:
    (?P<password> [a-z]*pass\ ?(?:words?|wd|phrase|code) | pwd | pw | psk | (?:wifi|wi\ fi|wpa)\ key
        | (?:^|(?:db|user|admin|root|smtp|mail|ftp|redis|mysql|pg|wifi|auth|proxy)\ ?)pass
        | (?:^|(?:card|sim|bank|atm|door|phone|alarm|user|security)\ )pin(?:\ code|\ number)?)
  | (?P<private_key> priv(?:ate)?\ ?key)
  | (?P<api_key> (?:api|access|secret|auth|app|account|signing|encryption|master|license|consumer
        |subscription|openai|anthropic|stripe|aws)\ ?keys? | (?:client|app)?secret | credentials?)
  | (?P<token> (?:access|auth|api|refresh)?token | authorization)
    ) (?:\ (?:{_STAGE}|\d+))? $""")

# Flags about a secret, and tokens in the sense of parsers, language models and paging.
HARMLESS_NAMES = _pattern(r"""
    ^(?:has|is|use|uses|needs|requires?|show|hide|ask|forgot|max|min|num|no)\  | \b1\ password
    | \b(?:page|next|prev|last|first|start|end|stop|continuation|cancel|cancellation|idempotency
        |bos|eos|pad|unk|sep|cls|mask|special|design|per)\ token | \b(?:trade|top|open)\ secret""")

# Where a name may end, and how a value is tied to it. It runs on lower-cased text.
LABEL = _pattern(rf"""
    (?P<name>(?:pass(?:word|wd|phrase|code)?|pwd?|psk|pin(?:\ code|\ number)?|key|token|secret
        |authorization|credential) (?:[_.-]?(?:{_STAGE}|\d{{1,2}}))?)
    (?: (?P<assign> (?:\\?["']\]?|\*\*|`)? (?::\ ?(?:str|string)\ ?(?==))? [\ \t]{{0,32}}+
            (?:=>|:=|=(?!=)|:(?!:)|：) (?:\*\*(?=\ ))?)
      | (?P<prose> (?:\ (?:for|to|of|on|at|in)
            (?:\ (?!(?:and|but|so|is|was|that|which|if|when|because)\ )[\w'@/-]{{1,32}}+
                (?:\.[\w-]{{1,32}}+){{0,4}}+){{1,6}}?)?
          (?:(?:\ is|\ was|\ will\ be|'s) (?:\ (?:now|still|just|currently))?
             (?:\ (?:set|changed|reset)\ to)? (?::|(?=\s)) | (?::|\ [-–—])(?=\s)))
      | (?P<change> (?:\ (?:for|of|on)(?:\ [\w.-]{{1,32}}+){{1,4}}?)? (?:\ has\ been)?
            (?:\ (?:set|changed|reset))? \ to(?=\ ))
      | (?=\ ) )
    (?P<below>\r?\n(?=\w{{1,64}}+[!.]?(?:[\r\n]|$)))?
    (?P<cell>\ {{1,32}}+\|(?=\ {{1,32}}+[^\s|]{{1,64}}+\ {{0,32}}+(?:[|\r\n]|$)))?
    [\ \t]{{0,32}}+ (?P<scheme>(?:bearer|basic|token)\ )?""")

VALUE = _pattern(r"""
    [bru]?(?: "((?:[^"\\\n]|\\.)*+)" | '([^'\n]*+)' ) | \\"([^"\\\n]*+)\\" | `([^`\n]*+)`
    | “([^“”\n]*+)” | ‘([^‘’\n]*+)’ | \*\*([^*\s]++)\*\*
    | ["']?(?P<bare>(?:(?![&;,][\w.-]{1,32}=|;\w{1,16}\ \w{1,16}=|\\[n"])[^\s"'`，。、’”]
        | '(?=\w{3}))++)""")

PLACEHOLDER = _pattern(r"""(?i: \$(?:[{(].*|(?-i:[A-Z_][A-Z\d_]*|[a-z_]+(?:(?:\[|->).*)?)|\d)
    | <.*> | <[a-z][\w-]* | \{.*\} | \{[{\w.]* | %\w+% | %[s(].* | \[[a-z_\ ]*\]? | [a-z_-]*\.\.\.
    | (?:[a-z]{2,10}[_-]){0,3}(?:x{3,}|\*{3,}) | (?:[a-z]{2,4}[_-])?(?:your|insert|enter|replace)
    (?:[_\ -][a-z]+)+ | [a-z]{2,4}[_-] | [\s*•●…\#?._=|>:/\\-]*)""")

# A call, an index, an attribute, a path or an address: it says where the secret is.
REFERENCE = _pattern(r"""(?:[a-z\d]+|[A-Za-z]+|\w*[.:_][\w.:]*)(?:[(\[]|<[A-Za-z]|->).*
    | [A-Za-z_]+(?:\.[A-Za-z_]\w*)+ | [(\[].* | /[\w.-]*[a-z]{3}(?:/.*)? | (?:~|\.\.?)/.*
    | \w+://.* | --?[a-z-]+ | [A-Z][a-z]+(?:To)?-[A-Z][a-z]+[A-Z][a-z]+""")

# What schemas and settings put where a value would be.
NO_VALUE = _pattern(r"""(?i: null | nil | none | true | false | yes | no | on | off | 0 | 1 | n/a
    | tbd | todo | required | optional | (?:secret)?(?:str|string|bytes) | text | hidden)""")

# Words that describe a secret, stand for its type, or join a sentence.
TALK = _pattern(r"""(?i: (?:\w+-)? (?:[a-z]{2,}(?<!e)ed | only | time | use | specific | free
        | [a-z]{3,}(?:[ai]ble|ous|less|ful|ive|ical|onal|[ct]ial|[^f]ly))
    | (?:sha|md|base|utf|aes|rsa|argon|pbkdf|oauth|ed|[uif]|u?int|v)-?\d{1,5}(?:id)? | 1password
    | (?:some|any|no|every)(?:thing|where|one) | (?:un|in|re)?(?:set|known|safe|secure|correct
    |valid|sent|kept|shown|given|taken|written|chosen|forgotten|stolen|broken|lost|gone|read|built
    |held|found|made|done|put|left|clear|important|necessary) | (?:long|short|weak|strong|hard
    |simple|eas[yi]|new|old|safe|tough)(?:e?r|e?st)? | (?:miss|work|fail|expir|pend|chang|confus
    |annoy|leak|rotat|follow|match|hash|sav)ing | an?|the|this|that|its?|my|mine|ours?|yours?|his
    |hers?|theirs?|not|in|at|to|of|for|from|with|by|as|and|or|if|is|too|very|also|still|now
    |here|there|below|above|elsewhere|what|same|different|out|up|back|wrong|right|good|bad|fine|ok
    |okay|great|better|best|enough|empty|blank|default|mandatory|private|public|secret
    |random|unique|complex|common|temporary|permanent|stale|due|overdue|ready|key
    |vital|plain|plaintext|(?:alpha)?numeric|(?:lower|upper)case|continue
    |proceed|expire|requires|login|int|integer|number|bool|boolean|any|object|char|varchar|self
    |value|arg|input|data|user|name|bitwarden|lastpass|keepass|vault|keychain|[bs]crypt)""")

CLAUSE_END = _pattern(r"""(?i: [\ \t]{0,32}+ (?:$|[\r\n.,;:!?)\]}"`#|(—–，。]|'(?!\w)|\\[n"]|-)
    | \ (?:and|but|so|if|or|for|on|at|now|until|since|because|btw|though|today|with)\b)""")
