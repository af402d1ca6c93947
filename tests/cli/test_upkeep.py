import json
import shlex

from tests.cli.conftest import Cli
from tests.upkeep.samples import GARDEN, record, texts

KETTLE = "The kettle needs descaling"


def test_decay_previews_applies_and_prints_the_way_back(daemon, cli, memory):
    memory.add(KETTLE)
    preview = cli("decay", "--older-than-days", "0")
    assert f"{KETTLE}\n    unchanged for 0 days, and never recalled\n" in preview.stdout
    assert preview.stderr == "This is a preview: 1 memory archived. Add --apply to do it.\n"

    way_back = cli("decay", "--older-than-days", "0", "--apply").stderr.partition("back: cofio ")[2]
    assert "the id is empty" in cli("undo", "", status=2).stderr
    assert not list(memory.list())
    assert Cli(daemon)(*shlex.split(way_back)).stdout == "Put back 1 memory.\n"
    assert cli("undo").stdout.endswith("1 memory [undone]\n")
    assert texts(memory.list()) == [KETTLE]


def test_consolidate_and_cleanup(cli, memory):
    record(memory, GARDEN)
    assert "  > 3 episodes from" in cli("consolidate", "--dry-run").stdout
    (bundle,) = cli.json("consolidate", "tomatoes", "--apply")["bundles"]
    assert memory.get(bundle["memory_id"]).text == bundle["text"]
    assert "give at least one of" in cli("cleanup", "--erase", "--apply", status=2).stderr
    assert (
        cli("cleanup", "--kind", "episode", "--erase", "--apply").stderr
        == "Done: 4 memories erased.\n"
    )


def test_dataset_writes_a_file_only_if_it_has_rows(cli, memory, tmp_path):
    memory.add("My dog is called Biscuit")
    path = tmp_path / "rows.jsonl"
    assert "lower either limit" in cli("dataset", str(path), status=1).stderr
    assert not path.exists()
    done = cli.json(
        "dataset", str(path), "--format", "alpaca", "--min-recalls", "0", "--min-age-days", "0"
    )
    assert done["rows"] == len([json.loads(row)["output"] for row in path.read_text().splitlines()])


def test_pause_and_the_daily_runs_show_in_status(own_cli):
    own_cli("pause")
    own_cli("decay", "--daily", "on")
    assert "leave out" in own_cli("consolidate", "--daily", "on", "--dry-run", status=2).stderr
    assert "paused" in own_cli("learn", "I live in Ghent").stderr
    status = own_cli("status").stdout
    assert "but paused" in status and "decay" in status
    assert own_cli.json("resume") == {
        "paused": False,
        "scheduled_decay": True,
        "scheduled_consolidation": False,
    }
