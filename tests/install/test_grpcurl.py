"""A client with no SDK and no protos, which learns the API by reflection."""

import json
import os
import shutil
import subprocess
from uuid import uuid4

import pytest

pytestmark = pytest.mark.skipif(
    not shutil.which("grpcurl") and not os.environ.get("CI"), reason="grpcurl is not on the PATH"
)


def grpcurl(daemon, target, request=None):
    data = [] if request is None else ["-d", json.dumps(request)]
    command = ["grpcurl", "-plaintext", *data, daemon.address, target]
    return subprocess.run(command, stdout=subprocess.PIPE, text=True, check=True).stdout


def test_it_saves_and_finds_a_memory(daemon):
    caller, text = {"user_id": uuid4().hex}, "the project deadline is March 3rd"
    request = {"caller": caller, "memory": {"text": text}}
    saved = json.loads(grpcurl(daemon, "cofio.v1.MemoryService/AddMemory", request))["saved"]
    request = {"caller": caller, "query": "when is it due?"}
    (hit,) = json.loads(grpcurl(daemon, "cofio.v1.RecallService/Search", request))["hits"]
    assert (hit["memory"]["id"], hit["memory"]["text"]) == (saved["memory"]["id"], text)


def test_each_service_is_listed_and_healthy(daemon):
    listed = grpcurl(daemon, "list").split()
    for service in ("cofio.v1.MemoryService", "cofio.v1.RecallService", "cofio.v1.AdminService"):
        assert service in listed
        health = grpcurl(daemon, "grpc.health.v1.Health/Check", {"service": service})
        assert json.loads(health) == {"status": "SERVING"}
