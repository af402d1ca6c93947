import traceback
from concurrent.futures import ThreadPoolExecutor

import pytest
from pydantic import BaseModel

from cofio_daemon.language_model import LanguageModel, ModelFailed
from tests.language_model.stand_in import (
    MODEL,
    Reply,
    StandIn,
    broken_json,
    busy,
    dripping,
    fails,
    hangs_up,
    huge,
    says,
    slow,
)

PRIVATE = "Zorvex"
KEY = "stand-in-key-7731"
PERSON = '{"name": "Zoë", "age": 31}'


class Person(BaseModel):
    name: str
    age: int


@pytest.fixture
def server():
    with StandIn("Fine") as stand_in:
        yield stand_in


def write(server, **settings):
    return LanguageModel(server.settings(**settings)).write("Shorten", PRIVATE, most_tokens=50)


def answer(server):
    return LanguageModel(server.settings()).answer("Extract", PRIVATE, Person, most_tokens=50)


def failure(call, server, **settings):
    with pytest.raises(ModelFailed) as caught:
        call(server, **settings)
    logged = "".join(traceback.format_exception(caught.value))
    assert PRIVATE not in logged
    assert KEY not in logged
    return str(caught.value)


def test_the_request_holds_only_what_every_server_takes(server):
    assert write(server, url=server.url + "/") == "Fine"
    [request] = server.requests
    assert request.path == "/v1/chat/completions"
    assert "Authorization" not in request.headers
    assert request.body == {
        "model": MODEL,
        "messages": [
            {"role": "system", "content": "Shorten"},
            {"role": "user", "content": PRIVATE},
        ],
        "stream": False,
        "max_tokens": 50,
        "temperature": 0,
    }


@pytest.mark.parametrize(
    ("param", "code"),
    [("max_tokens", "unsupported_parameter"), ("temperature", "unsupported_value")],
)
def test_a_reasoning_model_gets_its_own_fields_after_one_refusal(server, param, code):
    server.script(fails(400, param=param, code=code), "Fine")
    model = LanguageModel(server.settings())
    assert [model.write("a", "b", most_tokens=9) for _ in range(2)] == ["Fine", "Fine"]
    assert [request.body.get("max_completion_tokens") for request in server.requests] == [
        None,
        9,
        9,
    ]
    assert not {"max_tokens", "temperature"} & server.requests[-1].body.keys()


def test_the_key_comes_from_the_named_variable(server, monkeypatch):
    monkeypatch.setenv("MODEL_KEY", KEY + "\n")
    write(server, api_key_env="MODEL_KEY")
    assert server.requests[0].headers["Authorization"] == f"Bearer {KEY}"
    server.script(fails(401, f"Wrong key {KEY}"))
    assert "check the value of MODEL_KEY" in failure(write, server, api_key_env="MODEL_KEY")


@pytest.mark.parametrize(
    ("key", "cause"), [("", "is not set"), (f"{KEY}\nX: y", "holds"), (f"{KEY}é", "holds")]
)
def test_nothing_is_sent_without_a_usable_key(server, monkeypatch, key, cause):
    monkeypatch.setenv("MODEL_KEY", key)
    assert f"MODEL_KEY {cause}" in failure(write, server, api_key_env="MODEL_KEY")
    assert server.requests == []


@pytest.mark.parametrize(
    "text",
    [
        PERSON,
        f"```json\n{PERSON}\n```",
        f"Here it is:\n```\n{PERSON}\n```\nAnything else?",
        f'<think>Perhaps {{"name": 1}}</think>\n```JSON\n{PERSON}```',
        f"The template opened this thought.\n</think>\n\n{PERSON}",
    ],
)
def test_an_answer_is_read_from_its_wrapping(server, text):
    server.script(text)
    assert answer(server) == Person(name="Zoë", age=31)
    assert '"required":["name","age"]' in server.requests[0].instructions


def test_wrapping_inside_a_value_is_left_alone(server):
    name = "```a``` <think>b</think>"
    server.script({"name": name, "age": 1})
    assert answer(server).name == name


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (f"It is {PRIVATE}", "other than JSON"),
        ("[" * 100_000, "other than JSON"),
        ({"name": "Zoë", "age": PRIVATE}, "wrong shape"),
    ],
    ids=["prose", "nested", "shape"],
)
def test_an_answer_that_does_not_fit_fails(server, text, cause):
    server.script(text)
    assert cause in failure(answer, server)


@pytest.mark.parametrize(
    ("reply", "cause"),
    [
        (says(PRIVATE, "length"), "cut off at the limit of 50 tokens"),
        (says(PRIVATE, "content_filter"), "content filter"),
        (says(None), "no text"),
        (says(f"<think>{PRIVATE}"), "no text"),
        (broken_json(), "other than a chat completion"),
        (Reply(b'{"choices": []}'), "other than a chat completion"),
        (Reply(f"<html>{PRIVATE}\xff".encode("latin-1")), "other than a chat completion"),
        (huge(), "more than 1 MiB"),
        (hangs_up(), "broke off"),
        (says(PRIVATE, cut_after=80), "broke off"),
        (fails(400, PRIVATE), "(HTTP 400) refused the request"),
        (fails(401), "language_model.api_key_env"),
        (fails(404), f"has the model {MODEL}"),
        (fails(500, PRIVATE), "(HTTP 500) failed"),
    ],
)
def test_a_failure_is_named_and_not_retried(server, reply, cause):
    server.script(reply)
    assert cause in failure(write, server)
    assert len(server.requests) == 1


def test_a_server_that_is_down_is_named(server):
    server.stop()
    assert f"{server.url} cannot be reached; start its server" in failure(write, server)


def test_https_to_a_plain_server_is_named(server):
    assert "TLS" in failure(write, server, url=server.url.replace("http", "https"))


@pytest.mark.parametrize("reply", [slow(), dripping()])
def test_the_deadline_covers_the_whole_call(server, reply):
    server.script(reply)
    assert "within 0.3 s; raise" in failure(write, server, timeout_seconds=0.3)


@pytest.mark.parametrize("retry_after", ["0", "0.05", "Wed, 21 Oct 2015 07:28:00 GMT"])
def test_a_busy_server_is_asked_again(server, retry_after):
    server.script(busy(retry_after), busy(retry_after, 503), "At last")
    assert write(server) == "At last"


@pytest.mark.parametrize(
    ("retry_after", "requests"),
    [("0", 3), ("120", 1), ("9" * 400, 1), ("Fri, 01 Jan 2100 00:00:00 GMT", 1)],
    ids=["now", "later", "endless", "date"],
)
def test_retries_are_few_and_never_wait_past_the_deadline(server, retry_after, requests):
    server.script(busy(retry_after))
    assert "(HTTP 429) is busy" in failure(write, server)
    assert len(server.requests) == requests


def test_a_redirect_is_not_followed(server):
    with StandIn("Elsewhere") as other:
        server.script(fails(307, headers={"Location": f"{other.url}/chat/completions"}))
        assert "redirects" in failure(write, server)
        assert other.requests == []


def test_a_proxy_never_sees_a_call_to_this_machine(server, monkeypatch):
    with StandIn("From the proxy") as proxy:
        monkeypatch.setenv("http_proxy", proxy.url.removesuffix("/v1"))
        monkeypatch.setenv("no_proxy", "")
        assert write(server) == "Fine"


def test_threads_share_a_client(server):
    server.script(lambda request: request.material)
    model = LanguageModel(server.settings())
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(lambda n: model.write("Echo", n, most_tokens=5), "1234")) == [*"1234"]
