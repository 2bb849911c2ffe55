"""By default, no env drives anything outside its worker. The robots here are mocks on loopback and pseudo-terminals."""

import contextlib
import os
import select
import socket
import socketserver
import sys
import tempfile
import threading
from collections.abc import Callable
from types import SimpleNamespace
from typing import NamedTuple

import pytest
from helpers import LITTLE_PLAY, Folder, probes

from envdoc.collect import saved
from envdoc.workers.inside.outside import Outside

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="They use pseudo-terminals and Linux's libc.")

ARM = '''
import ctypes, multiprocessing as mp, os, socket, struct, subprocess, sys, time
import gymnasium as gym

libc = ctypes.CDLL(None)
PLACE = {place!r}

def connect():
    return socket.create_connection(("127.0.0.1", int(PLACE)))

def connect_natively():
    number = libc.socket(socket.AF_INET, socket.SOCK_STREAM, 0)
    address = struct.pack("=H", socket.AF_INET) + struct.pack("!H4B8x", int(PLACE), 127, 0, 0, 1)
    assert libc.connect(number, address, len(address)) == 0
    return number

class Arm(gym.Env):
    """An arm."""

    observation_space, action_space = gym.spaces.Discrete(2), gym.spaces.Discrete(3)

    def __init__(self, is_real=True):
        self.is_real, self.steps = is_real, 0
        if is_real:
            {make}

    def reset(self, *, seed=None, options=None):
        super().reset(seed=seed)
        if self.is_real:
            {reset}
        return 0, {{}}

    def step(self, action):
        self.steps += 1
        if self.is_real:
            {step}
        return 0, 1.0, False, False, {{}}

    def close(self):
        {close}
'''
NO_ADVICE = "rules = {constant-observation = 'off', dead-action = 'off'}\n"
HOLDS = {"make": "self.link = connect()", "step": "self.link.sendall(b'move\\n')"}
RELAY = "import socket, sys; s = socket.create_connection(('127.0.0.1', int(sys.argv[1]))); print(flush=True); [s.sendall(line) for line in sys.stdin.buffer]"  # noqa: E501
SIMULATOR = "import socket, sys, time; time.sleep(0.05); s = socket.create_server(('127.0.0.1', int(sys.argv[1]))); [c[0].sendall(b'k') for c in iter(s.accept, None)]"  # noqa: E501


class Robot(NamedTuple):
    place: str  # where an env finds it
    kind: str  # the cause for which that env is held back
    named: str  # in the warning
    was_moved: Callable[[], bool]


@contextlib.contextmanager
def tcp():
    commands = []

    class Handler(socketserver.StreamRequestHandler):
        def handle(self):
            commands.extend(self.rfile)

    with socketserver.ThreadingTCPServer(("127.0.0.1", 0), Handler) as server:
        server.daemon_threads = True
        threading.Thread(target=server.serve_forever, args=[0.05], daemon=True).start()
        port = server.server_address[1]
        yield Robot(str(port), "network", f"127.0.0.1:{port}", lambda: bool(commands))
        server.shutdown()


@contextlib.contextmanager
def udp():
    with socket.socket(socket.AF_INET, socket.SOCK_DGRAM) as robot:
        robot.bind(("127.0.0.1", 0))
        yield Robot(str(robot.getsockname()[1]), "network", "", lambda: has_input(robot))


@contextlib.contextmanager
def unix():
    name = f"modbus-test-{os.getpid()}"
    with socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as robot:
        robot.bind(f"\0{name}")
        yield Robot(f"\0{name}", "network", f"@{name}", lambda: has_input(robot))


@contextlib.contextmanager
def serial():
    """A port that is reached through a link, as those in /dev/serial are."""
    robot, port = os.openpty()
    with tempfile.TemporaryDirectory() as links:
        os.symlink(os.ttyname(port), f"{links}/ttyARM")  # noqa: PTH211
        yield Robot(f"{links}/ttyARM", "device", f"the device {os.ttyname(port)}", lambda: has_input(robot))
    os.close(robot)
    os.close(port)


def has_input(robot):
    return bool(select.select([robot], [], [], 0)[0])


SENDS, SENDS_NATIVELY = HOLDS["step"], "libc.write(self.link, b'move\\n', 5)"
MOVES = "os.write(self.port, b'move')"
# By case, the robot and the code of its env.
REACHES_OUTSIDE = {
    "held": (tcp, HOLDS | {"close": "open(os.environ['TEST_MARKS'] + '/closed.log', 'a').write('x')"}),
    "native": (tcp, {"make": "self.link = connect_natively()", "step": SENDS_NATIVELY}),
    "native_at_reset": (tcp, {"reset": "self.link = connect_natively()", "step": SENDS_NATIVELY}),
    "at_reset": (tcp, {"reset": "self.link = connect()", "step": SENDS}),
    "late": (tcp, {"step": "self.steps > 50 and connect().sendall(b'move\\n')"}),
    "retrying": (
        tcp,
        {"step": "exec('while True:\\n try: connect().sendall(b\"move\"); break\\n except BaseException: pass')"},
    ),
    "through_a_child": (
        tcp,
        {
            "make": f"self.relay = subprocess.Popen([sys.executable, '-Sc', {RELAY!r}, PLACE], stdin=-1, stdout=-1, "
            "bufsize=0); self.relay.stdout.readline()",
            "step": "self.relay.stdin.write(b'move\\n')",
        },
    ),
    "by_a_command": (tcp, {"step": "subprocess.run(['bash', '-c', f'echo move > /dev/tcp/127.0.0.1/{PLACE}'])"}),
    "serial": (serial, {"make": "self.port = os.open(PLACE, os.O_RDWR | os.O_NOCTTY)", "step": MOVES}),
    "native_serial": (
        serial,
        {"make": "self.port = libc.open(PLACE.encode(), os.O_RDWR | os.O_NOCTTY)", "step": MOVES},
    ),
    "serial_at_each_step": (serial, {"step": "open(PLACE, 'wb', 0).write(b'move')"}),
    "serial_beside_its_own_terminal": (
        serial,
        {"make": "self.own, self.port = os.openpty(), open(PLACE, 'wb', 0)", "step": "self.port.write(b'move')"},
    ),
    "serial_by_a_command": (serial, {"step": "os.system(f'echo move > {os.path.realpath(PLACE)}')"}),
    "udp": (
        udp,
        {"make": "self.link = socket.socket(type=2)", "step": "self.link.sendto(b'move', ('127.0.0.1', int(PLACE)))"},
    ),
    "native_udp": (udp, {"make": "self.link = libc.socket(socket.AF_INET, socket.SOCK_DGRAM, 0)"}),
    "udp_in_a_child": (
        udp,
        {
            "make": "self.link = socket.socket(type=2); self.link.bind(('', 0)); "
            "subprocess.Popen(['sleep', '60'], stdin=self.link); self.link.close()"
        },
    ),
    "unix": (
        unix,
        {"make": "self.link = socket.socket(1, 2); self.link.connect(PLACE)", "step": "self.link.send(b'm')"},
    ),
}
STAYS_INSIDE = {
    "a_download": {"make": "connect().close()"},
    "a_default_timeout": {
        "make": "socket.setdefaulttimeout(9); self.pipe = mp.Pipe()",
        "step": "assert os.get_blocking(self.pipe[0].fileno())",
    },
    "a_manager": {
        "make": "self.own = mp.Manager(); self.shared = self.own.dict()",
        "reset": "self.shared[0] = 1",
        "close": "self.is_real and self.own.shutdown()",
    },
    "its_own_pipes": {
        "make": "self.pair, self.terminal = socket.socketpair(), os.openpty()",
        "step": "open(os.devnull, 'w').close()",
    },
    "its_own_server": {
        "make": "self.server = socket.create_server(('127.0.0.1', 0)); "
        "self.link = socket.create_connection(self.server.getsockname())"
    },
    "its_own_simulator": {
        "make": "self.port = socket.create_server(('127.0.0.1', 0)).getsockname()[1]; "
        f"self.simulator = subprocess.Popen([sys.executable, '-S', '-c', {SIMULATOR!r}, str(self.port)])",
        "reset": "self.link = socket.socket()\n"
        "            while self.link.connect_ex(('127.0.0.1', self.port)):\n"
        "                self.link = socket.socket(); time.sleep(0.02)",
        "close": "self.simulator.kill(); self.simulator.wait()",
    },
}


def source(robot, **code):
    return ARM.format(place=robot.place, **dict.fromkeys(("make", "reset", "step", "close"), "pass") | code)


@pytest.fixture(scope="module")
def lab(tmp_path_factory):
    """One build with default settings, of an env for each case. Each has a robot of its own."""
    folder = Folder(tmp_path_factory.mktemp("lab"))
    cases = REACHES_OUTSIDE | {case: (tcp, code) for case, code in STAYS_INSIDE.items()}
    with contextlib.ExitStack() as stack:
        robots = {case: stack.enter_context(start()) for case, (start, _) in cases.items()}
        for case, (_, code) in cases.items():
            folder.write(f"lab/{case}.py", source(robots[case], **code))
        register = "gymnasium.register(f'{case}-v0', f'lab.{case}:Arm', max_episode_steps=10)"
        folder.write("lab/__init__.py", f"import gymnasium\nfor case in {list(cases)}: {register}")
        folder.write("envdoc.toml", "suites = ['lab']\nsteps = 100\nsearch = 20\njobs = 1")
        said = folder.run("build", "--no-html").stderr
        catalog = saved.read(folder / "site/docs/envs/catalog.json")
        yield SimpleNamespace(folder=folder, robots=robots, said=said, catalog=catalog)


def described(lab, case):
    """An env's record, and the warning that names it."""
    env = lab.catalog.find(f"{case}-v0")
    assert (env.status, env.action_space.text) == ("ok", "Discrete(3)"), env.failure
    return env, "".join(line for line in lab.said.splitlines() if "Warning" in line and f" {case}-v0" in line)


@pytest.mark.parametrize("case", REACHES_OUTSIDE)
def test_an_env_that_reaches_outside_is_sent_no_command(lab, case):
    robot, (env, warning) = lab.robots[case], described(lab, case)
    assert (env.depth, env.held_back, env.sample, robot.was_moved()) == ("spec", robot.kind, None, False)
    assert robot.named in warning
    assert "--depth full" in warning
    assert "127.0.0.1" not in env.model_dump_json()


def test_nothing_else_is_warned_of(lab):
    assert lab.said.count("Warning") == len(REACHES_OUTSIDE)


def test_an_env_that_is_held_back_is_still_closed(lab):
    assert lab.folder.read("closed.log") == "x"


@pytest.mark.parametrize("case", STAYS_INSIDE)
def test_what_is_no_outside_contact_is_played(lab, case):
    env, warning = described(lab, case)
    assert (env.depth, env.held_back, warning) == ("full", None, "")


@pytest.mark.parametrize(
    ("command", "what"),
    [
        ("curl -d move http://me:pw@arm.invalid/joints", "a network connection to arm.invalid:80"),
        ("/bin/sh -c cansend can0 123#00", "a connection through cansend"),
        ("/usr/bin/ssh arm move", "a connection through ssh"),
        ("ros2 topic pub /cmd_vel x", "a connection through ros2"),
        ("stty -F /dev/ttyUSB0 9600", "the device /dev/ttyUSB0"),
        ("ros2 launch sim world.py > /dev/null", None),
        ("sumo --net file:///maps/a.xml --remote-port 8813 --mode nc", None),
    ],
)
def test_what_a_command_line_says_that_it_reaches(command, what):
    """The line is only read."""
    contact = Outside(os.getpid()).command(command)
    assert (contact and contact.what) == what


@pytest.fixture
def arm():
    with tcp() as robot:
        yield robot


def write_arm(folder, robot, config="", **code):
    """A suite of an env that drives the robot, and one that does not."""
    registers = """
gym.register("Arm-v0", Arm, max_episode_steps=10)
gym.register("SimArm-v0", Arm, max_episode_steps=10, kwargs={"is_real": False})
"""
    folder.write("arm.py", source(robot, **code) + registers)
    folder.write("envdoc.toml", f"suites = ['arm']\nsections = []\n{NO_ADVICE}{LITTLE_PLAY}{config}")


def shown(folder, *flags):
    (row,) = folder.json("show", "Arm-v0", *flags)
    assert (row["status"], row["action_space"]) == ("ok", "Discrete(3)"), row
    return row["record"]


@pytest.mark.parametrize("place", ["flag", "config", "note"])
def test_a_chosen_depth_is_consent(folder, arm, place):
    write_arm(folder, arm, "depth = 'full'" if place == "config" else "", **HOLDS)
    folder.write("site/notes/arm.md", f"---\nids: [{'Arm-v0' if place == 'note' else 'SimArm-v0'}]\ndepth: full\n---\n")
    record = shown(folder, *(["--depth", "full"] if place == "flag" else []))
    assert (record["depth"], record["held_back"]) == ("full", None)
    assert arm.was_moved()


def test_a_note_sets_the_depth_over_the_config_and_a_flag_over_both(folder, arm):
    write_arm(folder, arm, "depth = 'full'")
    folder.write("site/notes/arm.md", "---\nids: [Arm-v0]\ndepth: spec\n---\n")
    assert [row["reward_max"] for row in folder.rows().values()] == [None, 1]
    assert shown(folder, "--depth", "full")["depth"] == "full"


def test_lock_check_and_the_page_say_what_was_held_back(folder, arm):
    write_arm(folder, arm, **HOLDS)
    assert "Arm-v0: it was held back, so only its spec is locked (too-few-steps)." in folder.run("lock").stderr
    assert folder.findings(status=0) == [("too-few-steps", "Arm-v0")]
    built = folder.run("build", "--no-html")
    assert "It opens a network connection" in folder.read("site/docs/envs/arm/Arm-v0/index.md")
    assert (probes(built), arm.was_moved()) == ((1, 1), False)


def test_a_lock_that_was_made_with_consent_keeps_its_runs(folder, arm):
    write_arm(folder, arm, **HOLDS)
    folder.run("lock", "--depth", "full")
    whole = folder.read("envdoc.lock")
    folder.run("lock")
    assert folder.read("envdoc.lock") == whole
    assert folder.findings(status=0) == [("too-few-steps", "Arm-v0")]


def test_an_argument_that_leads_to_the_robot_is_stopped_and_costs_only_its_answer(folder, arm):
    code = source(arm, **HOLDS).replace("is_real", "stage")
    folder.write("arm.py", code + "gym.register('Arm-v0', Arm, max_episode_steps=10, kwargs={'stage': False})")
    folder.write("envdoc.toml", f"suites = ['arm']\n{LITTLE_PLAY}")
    record = shown(folder, "--depth", "full")  # the consent is for the id as it is registered
    assert (record["held_back"], len(record["experiments"]["actions"]), arm.was_moved()) == (None, 3, False)
    assert [one["changes"] for one in record["experiments"]["arguments"]] == [None]
