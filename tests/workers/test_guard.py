"""By default, no env drives anything outside its worker. The robots here are mocks on loopback and pseudo-terminals."""

import json
import os
import select
import socket
import socketserver
import sys
import threading

import pytest
from helpers import LITTLE_PLAY, probes

from envdoc.workers.inside.outside import Outside

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="They use pseudo-terminals and Linux's libc.")

ARM = '''
import ctypes, multiprocessing as mp, os, socket, struct, subprocess, sys, time
import gymnasium as gym

libc = ctypes.CDLL(None)
PLACE = os.environ["ARM"]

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

gym.register("Arm-v0", Arm, max_episode_steps=10)
gym.register("SimArm-v0", Arm, max_episode_steps=10, kwargs={{"is_real": False}})
'''
HOLDS = {"make": "self.link = connect()", "step": "self.link.sendall(b'move\\n')"}
RELAY = "import socket, sys; s = socket.create_connection(('127.0.0.1', int(sys.argv[1]))); print(flush=True); [s.sendall(line) for line in sys.stdin.buffer]"  # noqa: E501
SIMULATOR = "import socket, sys, time; time.sleep(0.05); s = socket.create_server(('127.0.0.1', int(sys.argv[1]))); [c[0].sendall(b'k') for c in iter(s.accept, None)]"  # noqa: E501


@pytest.fixture
def arm(folder):
    """The commands that a server on loopback has been sent."""
    commands = []

    class Handler(socketserver.StreamRequestHandler):
        def handle(self):
            commands.extend(self.rfile)

    with socketserver.ThreadingTCPServer(("127.0.0.1", 0), Handler) as server:
        server.daemon_threads = True
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        folder.environment["ARM"] = str(server.server_address[1])
        yield commands
        server.shutdown()


def write_arm(folder, config="", **code):
    folder.write("arm.py", ARM.format(**dict.fromkeys(("make", "reset", "step", "close"), "pass") | code))
    folder.write("envdoc.toml", f"suites = ['arm']\nsections = []\n{LITTLE_PLAY}{config}")


def shown(folder, *flags):
    result = folder.run("show", "Arm-v0", "--format", "json", *flags)
    (row,) = json.loads(result.stdout)
    assert (row["status"], row["action_space"]) == ("ok", "Discrete(3)"), row
    return row["record"], result.stderr


@pytest.mark.parametrize(
    "code",
    [
        HOLDS,
        {"make": "self.link = connect_natively()", "step": "libc.write(self.link, b'move\\n', 5)"},
        {"reset": "self.link = connect_natively()", "step": "libc.write(self.link, b'move\\n', 5)"},
        {"reset": "self.link = connect()", "step": "self.link.sendall(b'move\\n')"},
        {"step": "self.steps > 50 and connect().sendall(b'move\\n')"},
        {"step": "exec('while True:\\n try: connect().sendall(b\"move\"); break\\n except BaseException: pass')"},
        {
            "make": f"self.relay = subprocess.Popen([sys.executable, '-c', {RELAY!r}, PLACE], stdin=-1, stdout=-1, "
            "bufsize=0); self.relay.stdout.readline()",
            "step": "self.relay.stdin.write(b'move\\n')",
        },
        {"step": "subprocess.run(['bash', '-c', f'echo move > /dev/tcp/127.0.0.1/{PLACE}'])"},
    ],
    ids=["held", "native", "native at reset", "at reset", "late", "retrying", "through a child", "by a command"],
)
def test_an_env_that_connects_is_sent_no_command(folder, arm, code):
    write_arm(folder, **code)
    record, said = shown(folder)
    assert (record["depth"], record["held_back"], record["sample"], arm) == ("spec", "network", None, [])
    assert f"127.0.0.1:{folder.environment['ARM']}" in said
    assert "--depth full" in said
    assert "127.0.0.1" not in json.dumps(record)


@pytest.mark.parametrize(
    "code",
    [
        {"make": "self.port = os.open(PLACE, os.O_RDWR | os.O_NOCTTY)", "step": "os.write(self.port, b'move')"},
        {"make": "self.port = libc.open(PLACE.encode(), os.O_RDWR | os.O_NOCTTY)", "step": "os.write(self.port, b'm')"},
        {"step": "open(PLACE, 'wb', 0).write(b'move')"},
        {"make": "self.own, self.port = os.openpty(), open(PLACE, 'wb', 0)", "step": "self.port.write(b'move')"},
        {"step": "os.system(f'echo move > {os.path.realpath(PLACE)}')"},
    ],
    ids=["held", "native", "at each step", "beside its own terminal", "by a command"],
)
def test_an_env_on_a_serial_port_is_sent_no_command(folder, code):
    robot, port = os.openpty()
    (folder / "ttyARM").symlink_to(os.ttyname(port))
    folder.environment["ARM"] = str(folder / "ttyARM")
    write_arm(folder, **code)
    record, said = shown(folder)
    assert (record["held_back"], select.select([robot], [], [], 0)[0]) == ("device", [])
    assert f"the device {os.ttyname(port)}" in said
    os.close(robot)
    os.close(port)


@pytest.mark.parametrize("family", ["udp", "native udp", "udp in a child", "unix"])
def test_other_kinds_of_socket(folder, family):
    is_unix = family == "unix"
    with socket.socket(socket.AF_UNIX if is_unix else socket.AF_INET, socket.SOCK_DGRAM) as robot:
        robot.bind(f"\0modbus-test-{os.getpid()}" if is_unix else ("127.0.0.1", 0))
        folder.environment["ARM"] = str(os.getpid() if is_unix else robot.getsockname()[1])
        code = {
            "udp": ("self.link = socket.socket(type=2)", "self.link.sendto(b'move', ('127.0.0.1', int(PLACE)))"),
            "native udp": ("self.link = libc.socket(socket.AF_INET, socket.SOCK_DGRAM, 0)", "pass"),
            "udp in a child": (
                "self.link = socket.socket(type=2); self.link.bind(('', 0)); "
                "subprocess.Popen(['sleep', '60'], stdin=self.link); self.link.close()",
                "pass",
            ),
            "unix": (
                "self.link = socket.socket(1, 2); self.link.connect('\\0modbus-test-' + PLACE)",
                "self.link.send(b'm')",
            ),
        }[family]
        write_arm(folder, make=code[0], step=code[1])
        assert (shown(folder)[0]["held_back"], select.select([robot], [], [], 0)[0]) == ("network", [])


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


def test_an_env_that_is_held_back_is_still_closed(folder, arm):
    write_arm(folder, **HOLDS, close="open(os.environ['TEST_MARKS'] + '/closed', 'a').write('x')")
    shown(folder)
    assert folder.read("closed") == "x"


@pytest.mark.parametrize(
    "code",
    [
        {"make": "connect().close()"},
        {
            "make": "socket.setdefaulttimeout(9); self.pipe = mp.Pipe()",
            "step": "assert os.get_blocking(self.pipe[0].fileno())",
        },
        {
            "make": "self.own = mp.Manager(); self.shared = self.own.dict()",
            "reset": "self.shared[0] = 1",
            "close": "self.is_real and self.own.shutdown()",
        },
        {
            "make": "self.pair, self.terminal = socket.socketpair(), os.openpty()",
            "step": "open(os.devnull, 'w').close()",
        },
        {
            "make": "self.server = socket.create_server(('127.0.0.1', 0)); "
            "self.link = socket.create_connection(self.server.getsockname())"
        },
        {
            "make": "self.port = socket.create_server(('127.0.0.1', 0)).getsockname()[1]; "
            f"self.simulator = subprocess.Popen([sys.executable, '-S', '-c', {SIMULATOR!r}, str(self.port)])",
            "reset": "self.link = socket.socket()\n"
            "            while self.link.connect_ex(('127.0.0.1', self.port)):\n"
            "                self.link = socket.socket(); time.sleep(0.02)",
            "close": "self.simulator.kill(); self.simulator.wait()",
        },
    ],
    ids=["a download", "a default timeout", "a manager", "its own pipes", "its own server", "its own simulator"],
)
def test_what_is_no_outside_contact_is_played(folder, arm, code):
    write_arm(folder, **code)
    record, said = shown(folder)
    assert (record["depth"], record["held_back"], "Warning" in said) == ("full", None, False)


@pytest.mark.parametrize("place", ["flag", "config", "note"])
def test_a_chosen_depth_is_consent(folder, arm, place):
    write_arm(folder, "depth = 'full'" if place == "config" else "", **HOLDS)
    folder.write("site/notes/arm.md", f"---\nids: [{'Arm-v0' if place == 'note' else 'SimArm-v0'}]\ndepth: full\n---\n")
    record, _ = shown(folder, *(["--depth", "full"] if place == "flag" else []))
    assert (record["depth"], record["held_back"]) == ("full", None)
    assert arm


def test_a_note_sets_the_depth_over_the_config_and_a_flag_over_both(folder, arm):
    write_arm(folder, "depth = 'full'")
    folder.write("site/notes/arm.md", "---\nids: [Arm-v0]\ndepth: spec\n---\n")
    assert [row["reward_max"] for row in folder.rows().values()] == [None, 1]
    assert shown(folder, "--depth", "full")[0]["depth"] == "full"


def test_lock_check_and_the_page_say_what_was_held_back(folder, arm):
    write_arm(folder, **HOLDS)
    assert "Arm-v0: it was held back, so only its spec is locked (too-few-steps)." in folder.run("lock").stderr
    assert folder.findings(status=0) == [("too-few-steps", "Arm-v0")]
    built = folder.run("build", "--no-html")
    assert "It opens a network connection" in folder.read("site/docs/envs/arm/Arm-v0/index.md")
    assert (probes(built), arm) == ((1, 1), [])


def test_a_lock_that_was_made_with_consent_keeps_its_runs(folder, arm):
    write_arm(folder, **HOLDS)
    folder.run("lock", "--depth", "full")
    whole = folder.read("envdoc.lock")
    folder.run("lock")
    assert folder.read("envdoc.lock") == whole
    assert folder.findings(status=0) == [("too-few-steps", "Arm-v0")]
