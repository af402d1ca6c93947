"""A model in a local folder, and a change from one model to another."""

import json
import subprocess
import sys
from uuid import uuid4

import numpy as np
import onnxruntime
import pytest
from tokenizers import Tokenizer

import cofio
from cofio_daemon.settings import EncoderSettings
from tests.daemons import settle, wait_for
from tests.store.files import rows

pytestmark = pytest.mark.long

FILE = EncoderSettings().file
HELD = "tests.encoder.held"
ARCHIVED = "The puppy barks at the postman"
OTHER_MODEL = """
[encoder]
model = "my model"
pooling = "cls"
query_prefix = "{}"
passage_prefix = "passage: "
"""


@pytest.fixture(scope="module")
def first_token_vector(model_folder):
    """What `cls` pooling means, worked out without the daemon."""
    tokenizer = Tokenizer.from_file(str(model_folder / "tokenizer.json"))
    tokenizer.no_padding()
    session = onnxruntime.InferenceSession(model_folder / FILE)

    def embed(text):
        ids = np.array([tokenizer.encode(text).ids])
        inputs = {"input_ids": ids, "attention_mask": ids * 0 + 1, "token_type_ids": ids * 0}
        return session.run(None, inputs)[0][0, 0]

    return embed


def cosine(a, b):
    return np.dot(a, b) / np.linalg.norm(a) / np.linalg.norm(b)


def reembedded(client):
    wait_for(lambda: client.admin.status().reembedding is None, 120)
    settle(client)
    return client.admin.status()


def test_a_kill_during_a_change_of_model_mixes_no_vectors(
    own_daemon, model_folder, first_token_vector
):
    daemon = own_daemon
    texts = [ARCHIVED, "Simmer the lentils with garlic"]
    texts += [f"Invoice {number} was paid" for number in range(200)]
    with daemon.start().connect() as client:
        saved = client.add_many({"text": text} for text in texts)
        saved += [client.for_user("never loaded again").add("The tide turns at noon")]
        client.archive(saved[0])
        settle(client)
        score = client.search("cooking pulses")[0].score
    assert daemon.stop() == 0
    (first_model,) = {row["model"] for row in rows(daemon.home, "vectors")}

    (daemon.home / "my model").symlink_to(model_folder)
    daemon.configure(OTHER_MODEL.format(""))
    with daemon.start(HELD, TEST_TEXTS_BEFORE_HOLD="50").connect() as client:
        wait_for(lambda: client.admin.status().reembedding.done == 50)
        # The old model serves meanwhile, with all of its vectors and none of the other's.
        hits = client.search("cooking pulses")
        assert not hits.degraded
        assert hits[0].score == pytest.approx(score)
        wait_for(lambda: len(rows(daemon.home, "vectors")) == len(saved) + 50)
    daemon.kill()

    # A query's prefix shapes no stored vector, so the work goes on where it stopped.
    daemon.configure(OTHER_MODEL.format("a noisy dog "))
    with daemon.start(HELD, TEST_TEXTS_BEFORE_HOLD=str(len(saved) - 50)).connect() as client:
        client.restore(saved[0])
        assert reembedded(client).encoder.model == "my model"
        # Only the prefix points to it.
        hits = client.search("here", min_relevance=0)
        assert (hits[0].memory.text, hits.degraded) == (ARCHIVED, False)
    assert daemon.stop() == 0

    vectors = rows(daemon.home, "vectors")
    (model,) = {row["model"] for row in vectors}
    assert model != first_model
    text_of = {one.memory.id: one.memory.text for one in saved}
    assert sorted(row["id"] for row in vectors) == sorted(text_of)
    for row in vectors:
        assert cosine(row["vector"], first_token_vector(f"passage: {text_of[row['id']]}")) > 0.995
    with daemon.start().connect() as client:
        status = client.admin.status()
        assert (status.encoder.model, status.reembedding) == ("my model", None)


def test_saves_erasures_and_searches_go_on_through_a_change(
    own_daemon, model_folder, first_token_vector
):
    daemon = own_daemon.start()
    with daemon.connect() as client:
        saved = client.add_many({"text": f"Invoice {number} was paid"} for number in range(300))
        texts = {one.memory.id: one.memory.text for one in saved}
        (daemon.home / "my model").symlink_to(model_folder)
        daemon.configure(OTHER_MODEL.format(""))
        command = [sys.executable, "-m", "cofio_cli", "reembed", "--json"]
        with subprocess.Popen(command, env=daemon.env, stdout=subprocess.PIPE) as changing:
            while changing.poll() is None:
                if len(saved) > 1:
                    client.forget(gone := saved.pop().memory.id)
                    del texts[gone]
                new = client.add(f"Parcel {len(texts)}-{uuid4().int % 10**6} arrived").memory
                texts[new.id] = new.text
                assert client.search(new.text)[0].memory.id == new.id
            assert json.load(changing.stdout) == {"model": "my model", "finished": True}
        assert client.admin.settings().values["encoder"]["pooling"] == "cls"
        assert not reembedded(client).warnings
    assert daemon.stop() == 0
    vectors = rows(daemon.home, "vectors")
    assert {row["id"] for row in vectors} == set(texts)
    for row in vectors:
        assert cosine(row["vector"], first_token_vector(f"passage: {texts[row['id']]}")) > 0.995


def test_a_model_that_cannot_be_loaded_leaves_the_old_one_serving(own_daemon, tmp_path):
    with own_daemon.start().connect() as client:
        client.add(ARCHIVED)
        own_daemon.configure("encoder.pooling = 'median'")
        with pytest.raises(cofio.CofioError, match=r"encoder\.pooling"):
            client.admin.reembed()

        own_daemon.configure(f"encoder.model = '{tmp_path}'")
        command = [sys.executable, "-m", "cofio_cli", "reembed"]
        done = subprocess.run(command, env=own_daemon.env, capture_output=True, text=True)
        assert done.returncode == 1
        assert f"there is no file {tmp_path / FILE}" in done.stderr
        assert client.search("a noisy dog")[0].memory.text == ARCHIVED

        own_daemon.configure("")
        client.admin.reembed()
        assert not reembedded(client).warnings


def test_a_model_that_has_gone_is_replaced_at_once(own_daemon, model_folder):
    own_daemon.configure(OTHER_MODEL.format(""))
    (own_daemon.home / "my model").symlink_to(model_folder)
    with own_daemon.start().connect() as client:
        client.add(ARCHIVED)
    assert own_daemon.stop() == 0
    (own_daemon.home / "my model").unlink()
    own_daemon.configure("")
    with own_daemon.start().connect() as client:
        assert not reembedded(client).warnings
        hits = client.search("a noisy dog")
        assert (hits[0].memory.text, hits.degraded) == (ARCHIVED, False)


def test_a_folder_without_the_model_is_named(own_daemon, tmp_path):
    own_daemon.configure(f"encoder.model = '{tmp_path}'")
    with own_daemon.start().connect() as client:
        (warning,) = client.admin.status().warnings
    assert f"there is no file {tmp_path / FILE}" in warning.message
