"""Runs programs that use Lab Streaming Layer. Its discovery broadcasts by default, so each runs in
a network namespace that has only loopback, and with the machine as its resolve scope."""

import json
import os
import subprocess
from pathlib import Path

from support.screen import wait_until

ROOT = Path(__file__).resolve().parents[2]
ENVIRONMENT = ROOT / ".venv-test"
API_CONFIG = "[multicast]\nResolveScope = machine\n[ports]\nIPv6 = disable\n[log]\nlevel = -3\n"


class LslUnavailableError(Exception):
    pass


class LslPeer:
    """A process of lsl_peer.py."""

    def __init__(self, network, **config):
        self.log = network.directory / f"markers{len(network.peers)}.jsonl"
        self.log.write_text("")
        script = Path(__file__).with_name("lsl_peer.py")
        self.process = subprocess.Popen(
            [*network.prefix, ENVIRONMENT / "bin/python", script, self.log, json.dumps(config)],
            env=os.environ | network.env,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            text=True,
        )
        assert self.process.stdout.readline() == "ready\n"

    def update(self, **state):
        print(json.dumps(state), file=self.process.stdin, flush=True)

    def read_markers(self):
        """Each is its code and its stamp in nanoseconds."""
        return [tuple(json.loads(line)) for line in self.log.read_text().split("\n")[:-1]]

    def wait_for_markers(self, count):
        wait_until(lambda: len(self.read_markers()) >= count, f"{count} markers")
        return self.read_markers()

    def stop(self):
        self.process.kill()
        self.process.communicate()


class LslNetwork:
    """A command joins it with `prefix` before its arguments, and `env` in its environment."""

    def __init__(self, directory):
        library = next(ENVIRONMENT.glob("lib/*/site-packages/pylsl/lib"), None)
        if not library:
            raise LslUnavailableError("pylsl is not installed; run tools/install-python-peers")
        self.directory, self.peers = directory, []
        (directory / "lsl_api.cfg").write_text(API_CONFIG)
        self.env = {"LSLAPICFG": str(directory / "lsl_api.cfg"), "LD_LIBRARY_PATH": str(library)}
        # A user namespace would take real-time priority from root.
        is_root = os.geteuid() == 0
        self.holder = subprocess.Popen(
            ["unshare", "--net", *["--map-root-user"] * (not is_root)]
            + ["sh", "-c", "PATH=$PATH:/usr/sbin; ip link set lo up && echo ready && exec cat"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
        )
        if (reply := self.holder.stdout.readline()) != "ready\n":
            self.close()
            raise LslUnavailableError(f"no network namespace can be created: {reply.strip()}")
        assert os.readlink(f"/proc/{self.holder.pid}/ns/net") != os.readlink("/proc/self/ns/net")
        self.prefix = ["nsenter", f"--target={self.holder.pid}", "--net"]
        self.prefix += ["--user", "--preserve-credentials"] * (not is_root)

    def start_peer(self, **config):
        self.peers.append(LslPeer(self, **config))
        return self.peers[-1]

    def close(self):
        for peer in self.peers:
            if peer.process.returncode is None:
                peer.stop()
        self.holder.communicate()
