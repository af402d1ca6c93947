"""What only the TypeScript client has. Most of it is in the *.test.mjs files beside this one."""

import json
import os
from pathlib import Path

import pytest

from cofio._endpoint import Endpoint
from tests.daemons import Daemon
from tests.repositories import git, repository, worktree
from tests.teams import tls_faults
from tests.typescript.node import camel, environment, evaluate, run
from tests.typescript.twins import plain

WHERE = """
import { connect } from "cofio";
for (const { cwd, ...names } of CASES) {
  process.chdir(cwd);
  for (const name of ["COFIO_HOME", "COFIO_ADDRESS", "XDG_DATA_HOME"]) delete process.env[name];
  Object.assign(process.env, names);
  console.log(await connect().catch((error) => error.message.match(/unix:\\S+(?=;)/)[0]));
}
"""


def test_calls_errors_and_streams(daemon):
    run("node", "calls.test.mjs", env=daemon.env)
    run("node", "streams.test.mjs", env=daemon.env)


def places(folder):
    shop = repository(folder / "shop", "https://ana:secret@Example.com:8443/Ana/Shop.git/")
    local, named = repository(folder / f"{'🐟' * 20}{'é' * 81}.git"), repository(folder / "named")
    git(named, "config", "cofio.project", "Our Shop")
    (shop / "src").mkdir()
    (shop / "src/db.py").touch()
    (folder / "link").symlink_to(shop / "src")
    by_ssh = repository(folder / "blog", "git@example.com:ana/blog.git")
    cloned = repository(folder / "cloned", str(shop))
    within = shop / "src/db.py", folder / "link", worktree(local, folder / "branch")
    return shop, local, named, by_ssh, cloned, *within, folder, Path.home(), "/"


def test_tokens_and_tls(team, tmp_path):
    project_of = team.connect().sources.project_of
    with tls_faults(team, tmp_path) as faults:
        given = {
            "folder": tmp_path,
            "socket": team.address,
            "faults": [({camel(k): v for k, v in way.items()}, said) for way, said in faults],
            "projects": {str(path): plain(project_of(path)) for path in places(tmp_path)},
        }
        env = team.variables(team.token("admin")) | {"GIVEN": json.dumps(given, default=str)}
        run("node", "remote.test.mjs", env=team.env | env)


@pytest.mark.long
def test_a_client_starts_the_daemon_and_outlasts_it(tmp_path):
    daemon = Daemon(tmp_path / ("a home too deep for a socket " * 4) / "hömé")
    env = environment(daemon)
    try:
        run("node", "lifecycle.test.mjs", env=env)
    finally:
        run("cofio", "stop", env=env)


def test_it_looks_for_the_daemon_where_python_does(tmp_path, monkeypatch):
    (tmp_path / "real/inner").mkdir(parents=True)
    (tmp_path / "link").symlink_to("real/inner")
    (tmp_path / "dangling").symlink_to("not/yet")
    cases = [
        {},
        {"COFIO_HOME": "", "COFIO_ADDRESS": "", "XDG_DATA_HOME": "relative"},
        {"XDG_DATA_HOME": str(tmp_path / "link")},
        *({"COFIO_HOME": home} for home in ("~", "~/a b/", "new", "link/../x", "dangling/home")),
        *({"COFIO_HOME": f"link/{'é' * length}"} for length in range(1, 50)),
        *(
            {"COFIO_ADDRESS": f"{start}{tmp_path}/a%20b%.sock"}
            for start in ("unix://", "unix:", "")
        ),
    ]
    cases = [{"cwd": str(tmp_path), "HOME": str(tmp_path), **case} for case in cases]
    printed = evaluate(WHERE.replace("CASES", json.dumps(cases)))
    monkeypatch.chdir(tmp_path)
    for case, address in zip(cases, printed.splitlines(), strict=True):
        with monkeypatch.context() as changes:
            changes.setattr(os, "environ", case)
            assert address == Endpoint.find().address, case
