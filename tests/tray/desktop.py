"""A real desktop, as small as can be: an X server, a session bus, a tray and a notifier."""

import re
import shutil
import subprocess
import sys
from contextlib import ExitStack, closing, suppress
from importlib.util import find_spec
from pathlib import Path
from typing import NamedTuple

from tests.daemons import wait_for

COFIO = Path(sys.executable).with_name("cofio")

_PROGRAMS = ("Xvfb", "xdotool", "trayer", "dbus-daemon", "dunst")
# With no services to activate, nothing runs that the test has not started.
_BUS = """<busconfig><type>session</type><listen>unix:tmpdir=/tmp</listen>
<policy context="default"><allow send_destination="*"/><allow receive_sender="*"/><allow own="*"/>
</policy></busconfig>"""
_NOTIFIER = "[global]\nmarkup = full\norigin = bottom-right\n"
_TRAYER = ("trayer", "--edge", "top", "--align", "left", "--widthtype", "pixel", "--width", "120")
_DBUS, _INDICATOR = "org.freedesktop.DBus", "/org/ayatana/NotificationItem/cofio"


def missing():
    """What the machine lacks to run it."""
    lacks = [name for name in _PROGRAMS if not shutil.which(name)]
    if not find_spec("pystray"):
        lacks.append("the extra `tray`")
    try:
        import gi

        gi.require_version("AyatanaAppIndicator3", "0.1")
    except (ImportError, ValueError):
        lacks.append("PyGObject with AppIndicator (see docs/tray.md)")
    return lacks


class Entry(NamedTuple):
    #: New when the menu is made again, which closes it on most desktops.
    id: int
    label: str
    enabled: bool
    checked: bool
    entries: list["Entry"]


class Desktop(ExitStack):
    def __init__(self, folder, env):
        super().__init__()
        self.folder = folder
        theirs = ("XDG_", "WAYLAND_", "GDK_", "GTK_", "DBUS_", "PYSTRAY_")
        self.env = {name: value for name, value in env.items() if not name.startswith(theirs)}
        self.env |= {"NO_AT_BRIDGE": "1", "XDG_CONFIG_HOME": str(folder / "config")}
        self._heard = 0

    def start(self):
        from gi.repository import Gio
        from Xlib.display import Display

        (self.folder / "config").mkdir(parents=True)
        (bus := self.folder / "bus.conf").write_text(_BUS)
        screen = ("-screen", "0", "1280x800x24", "-nolisten", "tcp", "-noreset")
        self.env["DISPLAY"] = ":" + self._first_line("Xvfb", "-displayfd", "1", *screen)
        address = self._first_line("dbus-daemon", f"--config-file={bus}", "--print-address")
        self.env["DBUS_SESSION_BUS_ADDRESS"] = address
        flags = Gio.DBusConnectionFlags
        self._bus = Gio.DBusConnection.new_for_address_sync(
            address, flags.AUTHENTICATION_CLIENT | flags.MESSAGE_BUS_CONNECTION
        )
        self.callback(self._bus.close_sync)
        self._x = self.enter_context(closing(Display(self.env["DISPLAY"])))
        return self

    def start_tray(self, *options):
        process = self.run(*_TRAYER, *(options or ("--height", "32")))
        wait_for(lambda: self._x.get_selection_owner(self._x.intern_atom("_NET_SYSTEM_TRAY_S0")))
        return process

    def start_notifier(self):
        (settings := self.folder / "dunstrc").write_text(_NOTIFIER)
        process = self.run("dunst", "-print", "-config", settings)
        wait_for(lambda: self._ask_bus("NameHasOwner", "org.freedesktop.Notifications"))
        return process

    def start_cofio(self, *options):
        self.cofio = self.run(COFIO, "tray", *options)
        self._cofio_on_bus = wait_for(self._find_cofio)

    def run(self, program, *arguments):
        with self._log_of(program).open("ab") as log:
            process = subprocess.Popen([program, *arguments], env=self.env, stdout=log, stderr=log)
        self.callback(process.wait)
        self.callback(process.terminate)
        return process

    def said_by(self, program):
        return self._log_of(program).read_text()

    def next_notification(self):
        """Its title and its text, as the notifier got them."""

        def unheard():
            shown = re.findall(r"summary: '(.*)'\n\s*body: '(.*)'\n", self.said_by("dunst"))
            return shown[self._heard :]

        first = wait_for(unheard)[0]
        self._heard += 1
        # Or the menu could change between being read and being clicked.
        self.entry(f"Latest: {first[0]}")
        wait_for(lambda: not self.menu()[0].label.endswith("…"))
        return first

    def menu(self):
        """As the AppIndicator gives it to a desktop that draws it itself."""
        where = (self._cofio_on_bus, f"{_INDICATOR}/Menu", "com.canonical.dbusmenu")
        return _entry(self._call(*where, "GetLayout", "(iias)", 0, -1, [])[1]).entries

    def picture(self):
        """The bytes of the icon's file, or None while that is being replaced."""
        where = (self._cofio_on_bus, _INDICATOR, f"{_DBUS}.Properties")
        (path,) = self._call(*where, "Get", "(ss)", "org.kde.StatusNotifierItem", "IconName")
        with suppress(FileNotFoundError):
            return Path(path).read_bytes()

    def entry(self, *path):
        """Waits for it. Each part of the path is how a label starts."""
        try:
            return wait_for(lambda: _way_to(self.menu(), path))[-1][1]
        except AssertionError:
            raise AssertionError(f"{path} is not in {self.menu()}") from None

    def choose(self, *path):
        """Clicks the icon, and goes there with the arrow keys."""
        self.open(*path)
        self.press("Return")
        wait_for(lambda: not self.open_menus())

    def open(self, *path):
        self.entry(*path)
        way = wait_for(lambda: (way := _way_to(self.menu(), path)) and way[-1][1].enabled and way)
        (icon,) = wait_for(lambda: self._windows(deep=True))
        self._xdotool("mousemove", "--window", str(icon), "8", "8", "click", "1")
        wait_for(self.open_menus)
        self.press("Home")
        for depth, (steps, entry) in enumerate(way, 1):
            self.press(*["Down"] * steps, *["Right"] * bool(entry.entries))
            wait_for(lambda: len(self.open_menus()) == depth + bool(entry.entries))  # noqa: B023

    def press(self, *keys):
        if keys:
            self._xdotool("key", *keys)

    def open_menus(self):
        return self._windows(deep=False)

    def _windows(self, *, deep):
        """Cofio's that can be seen. A menu is the root's child, and the icon is the tray's."""
        from Xlib import X, error

        found, left = [], self._x.screen().root.query_tree().children
        for window in left:
            # One may be destroyed meanwhile.
            with suppress(error.BadWindow):
                if window.get_attributes().map_state == X.IsViewable:
                    found += [window.id] * ("cofio" in (window.get_wm_class() or ()))
                    left += window.query_tree().children if deep else ()
        return found

    def _xdotool(self, *arguments):
        subprocess.run(["xdotool", *arguments], env=self.env, check=True)

    def _log_of(self, program):
        return self.folder / f"{Path(program).name}.log"

    def _first_line(self, program, *arguments):
        self.run(program, *arguments)
        pattern = re.compile(r"^(\d+|unix:.*)\n", re.MULTILINE)
        return wait_for(lambda: pattern.search(self.said_by(program)))[1]

    def _find_cofio(self):
        from gi.repository import GLib

        assert self.cofio.poll() is None, self.said_by(COFIO)
        for name in self._ask_bus("ListNames"):
            try:
                if self._ask_bus("GetConnectionUnixProcessID", name) == self.cofio.pid:
                    self._cofio_on_bus = name
                    return self.menu() and name
            except GLib.Error:
                # It has left the bus, or has not put its menu there yet.
                continue
        return None

    def _ask_bus(self, method, *names):
        types = f"({'s' * len(names)})"
        return self._call(_DBUS, "/org/freedesktop/DBus", _DBUS, method, types, *names)[0]

    def _call(self, name, path, interface, method, types, *values):
        from gi.repository import GLib

        arguments = GLib.Variant(types, values)
        return self._bus.call_sync(name, path, interface, method, arguments, None, 0, -1).unpack()


def _entry(node):
    number, properties, children = node
    # One underscore marks a mnemonic and is not shown. Two show as one.
    label = re.sub("_(.)", r"\1", properties.get("label", ""))
    enabled = properties.get("enabled", True) and properties.get("type") != "separator"
    checked = properties.get("toggle-state") == 1
    return Entry(number, label, enabled, checked, list(map(_entry, children)))


def _way_to(entries, path):
    """For each part, its entry and how many presses of Down lead there."""
    way = []
    for start in path:
        at = next((i for i, entry in enumerate(entries) if entry.label.startswith(start)), None)
        if at is None:
            return None
        way.append((sum(entry.enabled for entry in entries[:at]), entries[at]))
        entries = entries[at].entries
    return way
