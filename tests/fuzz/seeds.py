"""What the fuzzer starts from: the tests' own examples, and the words of the parsers' source."""

import ast
import json
import re
from pathlib import Path
from tempfile import TemporaryDirectory

from tests.daemons import ROOT, Daemon
from tests.transfer import test_chats as chats
from tests.transfer.files import chat, exported, lines
from tests.transfer.test_round_trip import fill

WORK = ROOT / ".build/fuzzing"
LONGEST = 2048
MARKS = [
    *" \t\n\r\0\x1f\x85\xa0\u2028\u200b\ufeff\u0301.,;:!?'\"`()[]{}<>=+-*/\\|_#@$%&~^’“”–—…。",
    *"aAéİıſKß²٣𝟘😀",
    *("0", "1", "12", "31", "2024", "0001", "9999", "1e999", "9" * 20, "a1", "Ab", "\n\n", "\r\n"),
    *(". ", ", ", "**", "```", "[[", "]]", "- ", "> ", "# ", "://", "\\ud83d", "{0}", "[redacted]"),
]

_WHEN = "2024-03-01T09:30:00+09:00"
_MEMORY = {"id": "1", "memory": "Likes tea", "user_id": "ana", "created_at": _WHEN}
_MESSAGE = {"role": "user", "content": [{"type": "text", "text": "Hi"}], "name": "Ana", "ts": 1.7e9}
_RECORDS = {
    "chatgpt": [
        chats.conversation(
            chats.node("a", None, "user", "Hello", at=1.7e9),
            chats.node("b", "a", "assistant", 'Hi \ue200entity\ue202["a", "b"]\ue201 【1†c】'),
            current="b",
        )
    ],
    "claude-code": [
        chats.event("a", "user", "Hello <system-reminder>x</system-reminder>"),
        chats.event("b", "assistant", [chats.text("Hi"), {"type": "tool_use"}]),
    ],
    "mem0": [
        _MEMORY | {"metadata": {"a": [1]}, "categories": ["c"], "expiration_date": "2030-01-01"},
        {"results": [_MEMORY], "relations": [{}], "categories": [{"id": "c", "name": "food"}]},
    ],
    "openai": [*chat("One", "Two"), {"id": "c", "title": "A talk", "messages": [_MESSAGE]}],
}
_TEXTS = {
    "csv": [
        "text,date,time,kind,key,scopes,importance,metadata,user_id,expires\n"
        'Likes tea,13/03/2024,9:30,fact,drink,a.b,50%,"{""a"": 1}",ana,2030-01-01\n',
        'sep=;\nrole;message;speaker;session\nuser;"Hi,\nthere";Ana;s\nassistant;Hello;;s\n',
    ],
    "fields": [
        *("shop.db,shop,a-b_c.d", "shop.*,shop.db", "WzEsICJhIiwgMF0="),
        '{"a": [1, 2.5e3, null, true, {"api": {"key": "x1y2z3w4"}}], "b": "\\u00e9"}',
    ],
    "globs": ["**/a*[b-d]?.md\tx/abc.md"],
    "documents": [
        "---\ntitle: A\ntags: [a, b]\ndate: !!timestamp 2024-01-01\nn: !!int 1\n---\n# B\n\nc #d\n",
        '+++\ntitle = "A"\ndate = 2024-01-01\n+++\nB\n=\n\n- c\n\n| d |\n| - |\n| e |\n',
    ],
}


def examples(name, target):
    found = [text for path in _files("tests", target.examples) for text in _texts_in(path)]
    if name == "cofio":
        return _exported_lines()
    if records := _RECORDS.get(name):
        return [lines(*records), json.dumps(records), json.dumps(records, indent=1)]
    # A few among many would seldom be drawn.
    own = _TEXTS.get(name, [])
    return [text for text in dict.fromkeys(found) if 0 < len(text) <= LONGEST] + own * 20


def vocabulary(sources):
    """Also from within regular expressions, where coverage gives the fuzzer no lead."""
    texts = [t for path in _files("daemon/src/cofio_daemon", sources) for t in _texts_in(path)]
    plain = (re.sub(r"\\[a-zA-Z]|\(\?P<\w+>", "|", text).replace("\\", "") for text in texts)
    words = (re.findall(r"[\w'’./-]{2,30}", text) for text in plain)
    phrases = [text for text in texts if 0 < len(text) <= 30]
    return sorted({*phrases, *(word for each in words for word in each)})


def corpus_folder(name):
    """Holds the inputs with which earlier runs reached new code."""
    (folder := WORK / name).mkdir(parents=True, exist_ok=True)
    return folder


def corpus(name):
    return [path.read_bytes().decode(errors="ignore") for path in corpus_folder(name).iterdir()]


def _files(folder, patterns):
    paths = (path for pattern in patterns.split() for path in (ROOT / folder).glob(pattern))
    return sorted(path for path in paths if path.is_file() and path.suffix != ".pyc")


def _texts_in(path):
    source = path.read_text(encoding="utf-8")
    if path.suffix != ".py":
        rows = source.splitlines()
        return rows + [row.partition("\t")[2] for row in rows]
    nodes = (node for node in ast.walk(ast.parse(source)) if isinstance(node, ast.Constant))
    return [n.value.encode(errors="ignore").decode() for n in nodes if isinstance(n.value, str)]


def _exported_lines():
    """A real export, with every sort of record and field."""
    if not (kept := WORK / "export.jsonl").exists():
        with TemporaryDirectory() as folder:
            daemon = Daemon(Path(folder, "home"))
            try:
                fill(daemon.start().connect, Path(folder))
                kept.write_bytes(exported(daemon.connect()))
            finally:
                daemon.kill()
    return [f"{line}\n" for line in kept.read_text(encoding="utf-8").rstrip().split("\n")]
