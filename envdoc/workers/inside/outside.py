"""Tells what lies outside a worker: other machines, other people's processes, and devices.

A worker's own processes are its server and all below that, so a simulator that the env started is not outside.
"""

import contextlib
import ipaddress
import os
import re
import select
import socket
import stat
from collections.abc import Collection, Iterator
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

import psutil

from envdoc.model.envs import HeldBack
from envdoc.paths import SCRATCH_PREFIX
from envdoc.workers import processes

# Memory, the GPU, the display, and the sound and gamepads that come with it.
_HARMLESS_DEVICE = re.compile(
    r"/dev/(null|zero|full|u?random|tty|(pts/)?ptmx|(shm|mqueue|fd|dri|snd|input|accel|dma_heap|vfio)(/.*)?|"
    r"(nvidia|nvmap|nvhost|nvgpu|mali|kfd|dxg|udmabuf|accel|fb).*)"
)
_OF_THE_DESKTOP = re.compile(  # the Unix sockets of the display, the GPU, sound and the system
    r"/\.X11-unix/|/(wayland|pipewire)-\d|/dbus[-/]|/run/user/\d+/bus$|/pulse/native$|^/mnt/wslg/|"
    r"/nvidia-\w+/|^@(cuda|nvidia)|/run/(systemd|nscd)/|/sss/pipes/|^/dev/log$"
)
_ADDRESS = re.compile(
    r"(?:(?<!file)://(?:\S*@)?|/dev/(?:tcp|udp)/|(?<![\w.])(?=(?:localhost|\d+(?:\.\d+){3}):\d))"
    r"(?P<host>[\w.-]+)(?:[:/](?P<port>\d{1,5})\b)?"
)
_CLIENT = re.compile(  # programs whose only job is to reach a machine or a bus
    r"(?:^|[;&|] *|-c )(?:sudo )?(?:\S*/)?(?P<name>curl|wget|ssh|scp|nc|ncat|netcat|socat|telnet|adb|cansend|gpioset|"
    r"i2cset|mosquitto_pub|redis-cli|rostopic|rosservice|ros2(?= (?:topic|service|action)))(?!\S)"
)
_INTERNET = (socket.AF_INET, socket.AF_INET6)
_OF_THE_KERNEL = ("AF_NETLINK", "AF_ALG")
X11_PORT = 6000  # of display 0
FIRST_CLIENT_PORT = 32768  # the system gives a port from here up to a socket that sends without choosing one


class Contact(NamedTuple):
    kind: HeldBack
    what: str  # such as "the device /dev/ttyUSB0". It is for the terminal alone, since an address may be private


def descriptors() -> dict[int, os.stat_result]:
    """This process's open sockets and devices."""
    found = {}
    with contextlib.suppress(OSError):
        for number in map(int, os.listdir("/dev/fd")):  # noqa: PTH208
            with contextlib.suppress(OSError):
                if stat.S_IFMT((status := os.fstat(number)).st_mode) in (stat.S_IFSOCK, stat.S_IFCHR):
                    found[number] = status
    return found


class Outside:
    """A view of one moment: make a new one for each question. It lists processes, which is slow, only if it must."""

    def __init__(self, server: int) -> None:
        self._server = server

    @cached_property
    def _by_process(self) -> dict[int, list[Any]]:
        own = [psutil.Process(self._server), *processes.below(self._server)]
        return {process.pid: _connections(process) for process in own}

    @property
    def _connections(self) -> list[Any]:
        return [one for found in self._by_process.values() for one in found]

    @cached_property
    def _files(self) -> dict[Path, str]:
        return dict(found for pid in self._by_process for found in _open_files(pid))

    def held(self, watched: Collection[int]) -> Contact | None:
        """Something outside that is open now. The `watched` sockets are Python's, whose every send is audited."""
        of_others = [one for pid, found in self._by_process.items() if pid != os.getpid() for one in found]
        contacts = [
            *(self.device(name) for name in self._files.values()),
            *(Contact("network", "a UDP socket in a child process") for one in of_others if _is_udp_client(one)),
            *(self._peer(one.family, one.type, one.raddr) for one in self._connections if _is_connected(one)),
            *(self._held_here(number, status, number in watched) for number, status in descriptors().items()),
        ]
        return next(filter(None, contacts), None)

    def device(self, path: str) -> Contact | None:
        if not path.startswith("/dev/") or _HARMLESS_DEVICE.fullmatch(path.removesuffix(" (deleted)")):
            return None
        own_terminals = (_other_end(link) for link, name in self._files.items() if name.endswith("/ptmx"))
        return None if path.removesuffix(" (deleted)") in own_terminals else Contact("device", f"the device {path}")

    def command(self, line: str) -> Contact | None:
        """What a program is about to reach, as far as its command line tells. It may end before anyone can look."""
        devices = [self.device(os.path.realpath(path)) for path in re.findall(r"/dev/(?!tcp/|udp/)[\w./:-]+", line)]
        addresses = [(found["host"], int(found["port"] or 80)) for found in _ADDRESS.finditer(line)]
        contacts = [*devices, *(self.destination(socket.AF_INET, socket.SOCK_STREAM, one) for one in addresses)]
        if not addresses and (client := _CLIENT.search(line)):
            contacts.append(Contact("network", f"a connection through {client['name']}"))
        return next(filter(None, contacts), None)

    def destination(self, family: int, kind: int, address: Any) -> Contact | None:
        """What a socket is about to reach. Where nothing listens yet, the env may be waiting for its own simulator."""
        # In the other order, a simulator that began to listen between the two looks would pass for a stranger.
        return None if _leads_nowhere(family, address) else self._peer(family, kind, address)

    def _held_here(self, number: int, status: os.stat_result, is_watched: bool) -> Contact | None:
        """What psutil does not list: a device off Linux, a Unix socket's peer, a bus, and UDP from native code."""
        if stat.S_ISCHR(status.st_mode):
            return None if self._files else self.device(_device_name(status))
        # With this type, Python does not apply its default timeout, which would make the env's socket non-blocking.
        untouched = getattr(socket, "SOCK_NONBLOCK", -1)
        with contextlib.suppress(OSError), socket.socket(type=untouched, fileno=os.dup(number)) as held:
            kind = held.getsockopt(socket.SOL_SOCKET, socket.SO_TYPE)
            if held.family == socket.AF_UNIX:
                return None if _has_hung_up(held) else self._peer(held.family, kind, held.getpeername())
            if held.family not in _INTERNET:
                return self._peer(held.family, kind, None)
            has_peer = any(one.fd == number and one.raddr for one in self._connections)
            if kind != socket.SOCK_STREAM and not is_watched and not has_peer:
                return Contact("network", f"a UDP socket on port {held.getsockname()[1]}")
        return None

    def _peer(self, family: int, kind: int, address: Any) -> Contact | None:
        name = getattr(family, "name", str(family))
        if family in _INTERNET:
            host, port = address[:2]
            own_ports = {_port(one.laddr) for one in self._connections if one.type == kind} | {_display_port()}
            is_own = port in own_ports and _is_this_machine(host)
            return None if is_own else Contact("network", f"a network connection to {host}:{port}")
        if name == "AF_UNIX":
            path = os.fsdecode(address).replace("\0", "@")
            own = {Path(one.laddr).name for one in self._connections if isinstance(one.laddr, str)}
            is_own = not path or SCRATCH_PREFIX in path or Path(path).name in own or bool(_OF_THE_DESKTOP.search(path))
            return None if is_own else Contact("network", f"a connection to {path}")
        return None if name in _OF_THE_KERNEL else Contact("device", f"a {name.removeprefix('AF_')} socket")


def _leads_nowhere(family: int, address: Any) -> bool:
    """Whether an address is on this machine, and nothing listens there."""
    if family in _INTERNET and _is_this_machine(address[0]):
        with contextlib.suppress(psutil.Error):
            bound = (one for one in psutil.net_connections() if one.status in (psutil.CONN_LISTEN, psutil.CONN_NONE))
            return all(_port(one.laddr) != address[1] for one in bound)
    elif family == getattr(socket, "AF_UNIX", None) and isinstance(address, str):
        return not (address.startswith("\0") or os.access(address, os.F_OK))
    return False


def _connections(process: psutil.Process) -> list[Any]:
    try:
        return process.net_connections("all")
    except psutil.Error:  # it has just ended
        return []


def _is_connected(connection: Any) -> bool:
    """One that the other end has closed reaches nobody, and its port is no longer anybody's."""
    is_open = connection.status in (psutil.CONN_ESTABLISHED, psutil.CONN_SYN_SENT, psutil.CONN_NONE)
    return connection.family in _INTERNET and bool(connection.raddr) and is_open


def _is_udp_client(one: Any) -> bool:
    """Whether a socket sends to no one that can be told. A simulator chooses its own address, and waits there."""
    if one.family not in _INTERNET or one.type != socket.SOCK_DGRAM or one.raddr or not one.laddr:
        return False
    return ipaddress.ip_address(one.laddr.ip).is_unspecified and bool(one.laddr.port >= FIRST_CLIENT_PORT)


def _has_hung_up(held: socket.socket) -> bool:
    poll = select.poll()
    poll.register(held, select.POLLHUP)
    return bool(poll.poll(0))


def _other_end(link: Path) -> str | None:
    """The pseudo-terminal that an open `/dev/ptmx` controls."""
    with contextlib.suppress(OSError):
        if index := re.search(r"tty-index:\s*(\d+)", (link.parent.with_name("fdinfo") / link.name).read_text()):
            return f"/dev/pts/{index[1]}"
    return None


def _open_files(pid: int) -> Iterator[tuple[Path, str]]:
    """On Linux, all that a process has open, by its link in `/proc`. psutil lists only regular files."""
    with contextlib.suppress(OSError):
        for link in Path(f"/proc/{pid}/fd").iterdir():
            with contextlib.suppress(OSError):
                yield link, str(link.readlink())


def _device_name(status: os.stat_result) -> str:
    return next((str(path) for path in Path("/dev").iterdir() if path.lstat().st_rdev == status.st_rdev), "")


def _port(address: Any) -> int | None:
    return getattr(address, "port", None)


def _display_port() -> int | None:
    """Where `ssh -X` forwards the display."""
    display = re.fullmatch(r"[^:]+:(\d+)(\.\d+)?", os.environ.get("DISPLAY", ""))
    return X11_PORT + int(display[1]) if display else None


def _is_this_machine(host: str) -> bool:
    try:
        address = ipaddress.ip_address(host.removeprefix("::ffff:").partition("%")[0] or "0.0.0.0")
    except ValueError:
        return host in ("localhost", socket.gethostname())
    own = (one.address.partition("%")[0] for found in psutil.net_if_addrs().values() for one in found)
    return address.is_loopback or address.is_unspecified or str(address) in own
