import json
import re
from datetime import UTC, datetime

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from cofio_daemon.access.tokens import Tokens
from cofio_daemon.text.secrets import REDACTED, names_secret, redact, redact_json

# Token-shaped strings are joined at run time, so that scanners do not flag this file.
BODY = "a1B2c3D4e5" * 4
GITHUB = "ghp" + "_" + BODY
OPENAI = "sk" + "-proj-" + BODY
JWT = ".".join(["ey" + "JhbGciOiJIUzI1NiJ9", "ey" + "JzdWIiOiIxIn0", BODY])
GIT_HASH = "9fceb02d0ae598e95dc970b74767f19372d61af8"
UUID = "123e4567-e89b-12d3-a456-426614174000"

FORMATS = [
    ("api_key", OPENAI),
    ("api_key", "sk" + "-ant-api03-" + BODY),
    ("api_key", "sk" + "-test1234567890"),
    ("api_key", "sk" + "-abcdefghijklmnopqrstuvwx"),
    ("api_key", "sk" + "_live_" + BODY),
    ("api_key", "AK" + "IA" + "Q7" * 8),
    ("api_key", "AI" + "za" + BODY),
    ("api_key", "SG" + f".{BODY}.{BODY}"),
    ("token", GITHUB),
    ("token", "ghp" + "_" + "a" * 36),
    ("token", "ghp" + "_abc123def456"),
    ("token", "github" + f"_pat_{BODY}_{BODY}"),
    ("token", "gl" + f"pat-{BODY}.01.0a1b2c3d4"),
    ("token", "xox" + "b-1234567890-" + BODY),
    ("token", "hf" + "_" + "aBcD" * 8),
    ("token", "npm" + "_" + BODY),
    ("token", "pypi" + "-AgEI" + BODY * 4),
    ("token", "123456789" + ":AA" + BODY),
    ("token", JWT),
    ("private_key", "AGE-SECRET" + "-KEY-1" + "Q7" * 29),
]

# «» marks what must go.
PASSWORDS = """\
the wifi password is «hunter2»
The wifi password is «sunflower».
the wifi password is «butterfly» and the door is blue
my password for the staging db is «correct-horse»
The password for db.example.com is «Tr0ub4dor&3», keep it safe
the admin password is now «p@ss(w0rd»
the password is: «hunter2»
the default password is «admin»
İİİ: the password is «şifre123»
wifi password: «sunflower»
wifi password - «hunter2»
door PIN «4821»
password for the router: «sunflower»
**Password:** «hunter2»
I changed my password to «sunflower»
The password was reset to «Winter2024!»
the PIN is «4821»
My card PIN code is «482193».
the passphrase is "«correct horse battery staple»"
the passphrase is «correct horse battery staple»
my password is “«open sesame»”
log in as admin with password «hunter2» and wait
«hunter2» is my password
PASSWORD=«sunflower»
PASSWORD=«secret»
PASSWORD=«Xk9(pQ'2zw»
my password is «пароль»
my password is «enterprise!»
export PGPASSWORD=«s3cr3t_x»
DB_PASS='«two words»'
db.password = «hunter2»
password: str = "«hunter2»"
config["password"] = "«hunter2»"
{"user": "ana", "password": "«a\\"b c»", "port": 5433}
{\\"password\\": \\"«hunter2»\\"}
password="«hunter2»
login --password «sunflower» --verbose
login --password=«x1y2z3»
mysql -u root -p«hunter2» shop
curl -u ana:«hunter2» https://example.com
postgres://ana:«hunter2»@db.example.com:5432/shop
redis://:«p@ss:w0rd»@localhost
https://example.com/login?user=ana&password=«hunter2»&next=home
Server=db;Password=«hunter2»;User Id=ana
CREATE USER ana WITH PASSWORD '«sunflower»';"""

API_KEYS = f"""\
"api_key": "«abcdef»"
my API key is «{GIT_HASH}»
X-Api-Key: «{UUID}»
aws_secret_access_key = «{BODY}/+x»
clientSecret: '«{BODY}»'
API_KEY_PROD=«{BODY}»
OPENAI_API_KEY=«{OPENAI}»
https://example.com/v1?api_key=«{BODY}»&q=1
https://example.com/maps?key=«{BODY}»"""

TOKENS = f"""\
Authorization: Bearer «{BODY}»
-H "Authorization: Basic «YW5hOmh1bnRlcjIx»"
send Bearer «{BODY}».
the deploy token is «tok_8f3k2j9d»
TOKEN=«abcdef»
https://ana:«{GITHUB}»@example.com/shop.git
https://hooks.slack.com/services/«T01/B02/{BODY}»"""

HARMLESS = f"""\
commit {GIT_HASH} fixed request {UUID}
sha256:{GIT_HASH}{GIT_HASH[:24]}
the cache key is {GIT_HASH}
rotate the password monthly
the password is stored in the vault
the password is too short
The password is wrong!
the password is case-sensitive
the password is base64-encoded
the password is 12 characters long
the password is Ana's birthday
the password is in 1Password
the passphrase is kept in the safe downstairs
The best place for a password is paper.
1Password is affordable, 1Password: families
I forgot the password for my laptop and my name is Roberto
reset your password to continue
send the password to ana42@example.com
Password: must have a digit
the token is expired
the spare key is under the mat
the secret is patience
Her secret: cinnamon
locker number is 4821
the primary key is user_id
the LED pin is 13
my boarding pass is 14C
password = os.environ["X"]
password = getpass()
connect(user=user, password=password)
password = settings.db_password
password: Optional[str] = None
if password == other: pass
token: str
password: SecretStr
Token: "#d8dee9"
EXPIRED_TOKEN = "expired_token"
$token = $data['token']
for large files, pass force_zip64
token = "identifier"
max_tokens=4096
next_page_token={BODY}
export TOKEN=$TOKEN
password: ${{{{ secrets.DB_PASSWORD }}}}
api_key=<your-key>
API_KEY="your-api-key-here"
password: ********
PWD=/home/ana/shop
login --password PASSWORD
Authorization: Bearer $TOKEN
use Bearer authentication or Basic authentication
postgres://ana:${{PASSWORD}}@db/shop
https://example.com:8443/@ana and git@example.com:shop.git
hf_hub_download, npm_config_registry, sk-learn-pipelines, task-1234567890abc
the file starts with -----BEGIN PRIVATE KEY----- and ends with -----END PRIVATE KEY-----"""

SECRET_NAMES = """password wifi.password api_key APIKey clientSecret Authorization x-api-key DB_PASS
token pin GITHUB_TOKEN private_key password_for_db api_key_2"""

OTHER_NAMES = """max_tokens token_count password_policy key primary_key public_key has_password
page_token boarding_pass gpio_pin secretary author"""

MARKED = [
    (sort, line)
    for sort, lines in [("password", PASSWORDS), ("api_key", API_KEYS), ("token", TOKENS)]
    for line in lines.splitlines()
]


def unmarked(line):
    return re.sub("[«»]", "", line)


def armor(edge, label):
    return f"-----{edge} {label}-----"


@pytest.mark.parametrize(("sort", "secret"), FORMATS)
def test_known_formats_need_no_name(sort, secret):
    assert redact(f"Deploy with {secret}. Then wait.") == (
        f"Deploy with {REDACTED}. Then wait.",
        (sort,),
    )


@pytest.mark.parametrize("line", ["Use {}.", "?auth=Bearer%20{}&a=1", "cofio_{}.txt", "-t{}"])
def test_cofios_own_token_goes_wherever_it_stands(tmp_path, line):
    _, secret = Tokens(tmp_path, lambda: datetime.now(UTC)).create("", "laptop", "read")
    assert redact(line.format(secret)) == (line.format(REDACTED), ("token",))


@pytest.mark.parametrize(("sort", "line"), MARKED)
def test_only_the_value_goes(sort, line):
    assert redact(unmarked(line)) == (re.sub("«.*»", REDACTED, line), (sort,))


@pytest.mark.parametrize("text", HARMLESS.splitlines())
def test_talk_code_and_hashes_stay(text):
    assert redact(text) == (text, ())


@pytest.mark.parametrize("label", ["", "RSA ", "OPENSSH ", "PGP "])
@pytest.mark.parametrize("newline", ["\n", "\r\n", "\\n", " "])
@pytest.mark.parametrize("whole", [True, False])
def test_private_keys_whole_or_cut_short(label, newline, whole):
    label += "PRIVATE KEY BLOCK" if label == "PGP " else "PRIVATE KEY"
    lines = [armor("BEGIN", label), BODY, BODY, "Zm9v=="] + [armor("END", label)] * whole
    text = f"Here:\n{newline.join(lines)}\nKeep it safe."
    assert redact(text) == (f"Here:\n{REDACTED}\nKeep it safe.", ("private_key",))


def test_a_value_on_the_next_line_must_look_the_part():
    assert redact("Password:\nhunter2\n")[0] == f"Password:\n{REDACTED}\n"
    assert redact("Password:\nSubmit\n")[1] == ()


def test_a_long_value_goes_whole():
    assert redact(f"password={BODY * 500} ok") == (f"password={REDACTED} ok", ("password",))


def test_sorts_come_once_in_order():
    text = f"the password is hunter2, then {GITHUB}, {OPENAI} and {JWT}"
    assert redact(text)[1] == ("password", "token", "api_key")


@pytest.mark.parametrize("name", SECRET_NAMES.split())
def test_names_of_secrets(name):
    assert names_secret(name)


@pytest.mark.parametrize("name", OTHER_NAMES.split())
def test_names_of_other_things(name):
    assert not names_secret(name)


def test_json_values_under_secret_names_go_whole():
    value = {"db": {"password": "is it me", "pin": 4821}, "api_keys": ["a"], "api": {"key": "b"}}
    assert redact_json(value) == (
        {
            "db": {"password": REDACTED, "pin": REDACTED},
            "api_keys": [REDACTED],
            "api": {"key": REDACTED},
        },
        ("password", "api_key"),
    )
    assert value["db"]["pin"] == 4821


def test_other_json_comes_back_as_sent():
    value = {
        "max_tokens": 100,
        "ratio": 1.0,
        "password": {"min_length": 12},
        "secret": True,
        "token": None,
        "api_key": ["", "${API_KEY}"],
    }
    result, sorts = redact_json(value)
    assert (json.dumps(result), sorts) == (json.dumps(value), ())


def test_redacted_keys_stay_apart():
    result, sorts = redact_json({GITHUB: 1, REDACTED: 2, GITHUB + "x": [f"use {OPENAI}"]})
    assert result == {f"{REDACTED} (2)": 1, REDACTED: 2, f"{REDACTED} (3)": [f"use {REDACTED}"]}
    assert sorts == ("token", "api_key")


FRAGMENTS = [word for _, line in MARKED for word in re.split("([ «»=:])", line) if word not in "«»"]
texts = st.lists(st.sampled_from(FRAGMENTS) | st.text(max_size=2), max_size=16).map("".join)
values = st.recursive(
    texts | st.integers() | st.booleans(),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(texts, inner, max_size=3),
    max_leaves=6,
)
quick = settings(derandomize=True, max_examples=100, deadline=None, database=None)


@quick
@given(values)
def test_redacting_twice_finds_nothing(value):
    once, _ = redact_json(value)
    assert redact_json(once) == (once, ())


@quick
@given(texts, st.sampled_from(FORMATS), texts)
def test_a_token_goes_whatever_surrounds_it(before, known, after):
    secret = known[1]
    assert secret not in redact(f"{before} {secret} {after}")[0]
