import errno
import subprocess

import pytest

import cofio
from tests.daemons import settle, wait_for
from tests.store.files import rows


@pytest.fixture
def small_disk(own_daemon):
    """Makes the daemon's home a disk of 16 MB."""
    own_daemon.home.mkdir()
    mount = ["mount", "-t", "tmpfs", "-o", "size=16m,mode=700", "tmpfs", own_daemon.home]
    if (refused := subprocess.run(mount, capture_output=True, text=True)).returncode:
        pytest.skip(f"a small disk cannot be mounted here: {refused.stderr.strip()}")
    yield own_daemon.home
    own_daemon.kill()
    subprocess.run(["umount", "--lazy", own_daemon.home], check=True)


def fill(disk):
    with (disk / "ballast").open("ab", buffering=0) as ballast, pytest.raises(OSError) as full:
        for _ in range(5000):
            ballast.write(bytes(4096))
    assert full.value.errno == errno.ENOSPC
    return disk / "ballast"


def save_until_refused(client, saved):
    with pytest.raises(cofio.Exhausted, match=r"the disk that holds .* is full; make room") as full:
        for _ in range(1000):
            saved.append(client.add(f"Parcel number {len(saved)} was sent").memory.text)
    assert full.value.reason == "DISK_FULL"


def warnings(client):
    return " ".join(warning.message for warning in client.admin.status().warnings)


def test_a_full_disk_refuses_writes_until_there_is_room(own_daemon, small_disk):
    with own_daemon.start().connect() as client:
        saved = [client.add("The spare key is under the blue pot").memory.text]
        ballast = fill(small_disk)
        save_until_refused(client, saved)
        assert client.search("spare key")[0].memory.text == saved[0]
        wait_for(lambda: "is full" in warnings(client))
        with pytest.raises(cofio.Exhausted):
            client.admin.compact()

        ballast.unlink()
        saved.append(client.add("There is room again").memory.text)
        settle(client)
        wait_for(lambda: not warnings(client))

        # It also stops, starts and answers on a full disk.
        saved.append(client.add("This waits in the journal").memory.text)
        fill(small_disk)
        assert own_daemon.stop() == 0
        fill(small_disk)
        own_daemon.start()
        assert [record.memory.text for record in client.export()] == saved
        ballast.unlink()
    assert own_daemon.stop() == 0
    assert sorted(row["text"] for row in rows(small_disk, "memories")) == sorted(saved)
