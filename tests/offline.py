"""Runs a command cut off from every network, and tells what it tried to reach and what it wrote."""

import os
import re
import shutil
import subprocess
import sys
from dataclasses import dataclass
from functools import cache
from ipaddress import ip_address
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
_CALLS = "connect,sendto,sendmsg,sendmmsg,?open,openat,?creat,?mkdir,mkdirat"
_ADDRESS = re.compile(r'_port=htons\((\d+)\).*?(?:inet_addr\(|AF_INET6, )"([^"]+)"')
_OPENED_TO_WRITE = re.compile(r"^(?:creat\(|open.*O_(?:WRONLY|RDWR|CREAT)).* = \d+<([^<>]+)>", re.M)
_MADE_FOLDER = re.compile(r'^mkdir(?:at)?\((?:\S*<([^>]+)>, )?"([^"]+)".* = 0$', re.M)


@dataclass
class Trace:
    addresses: set[tuple[str, int]]
    """Every host and port that any process tried to reach, loopback included."""
    written: set[Path]
    """Every file opened for writing and every folder made."""
    output: str

    @property
    def remote(self):
        """The addresses on other computers, and any name server, which would ask others."""
        return {
            (host, port)
            for host, port in self.addresses
            if port == 53 or not ip_address(host).is_loopback
        }

    def written_outside(self, *folders):
        """Devices, and the caches of compiled code that lie beside its source, do not count."""
        allowed = (*folders, "/dev", "/proc")
        return {
            path
            for path in self.written
            if "__pycache__" not in path.parts and not any(map(path.is_relative_to, allowed))
        }


@cache
def _namespace():
    """The words that run a command in a new network namespace, which has only its own loopback."""
    unshare = ["unshare", "--net", *(["--map-root-user"] if os.geteuid() else [])]
    words = [*unshare, "sh", "-c", 'ip link set lo up && exec "$@"', "sh", "strace"]
    tried = subprocess.run([*words, "-o", os.devnull, "true"], capture_output=True)
    return None if tried.returncode else words


def run_offline(command, folder, *, status=0, **variables):
    """Run as a new user whose home is in ``folder``, with none of our environment's variables.

    Libraries keep quiet where they find the variables of a CI service.
    """
    if sys.platform != "linux" or not shutil.which("unshare") or not _namespace():
        pytest.skip("needs strace, iproute2 and the right to make a network namespace")
    traces, user = folder / "traces", folder / "user"
    for each in (traces, user):
        each.mkdir(parents=True)
    settings = {"HOME": user, "PATH": os.defpath, "LANG": "C.UTF-8", **variables}
    options = ["--seccomp-bpf", "-ff", "-qq", "-y", f"--trace={_CALLS}", "-o", traces / "thread"]
    clean = ["env", "-i", *(f"{name}={value}" for name, value in settings.items())]
    ran = subprocess.run(
        [*_namespace(), *options, *clean, *command],
        cwd=ROOT,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        timeout=500,
    )
    assert ran.returncode == status, ran.stdout
    calls = "".join(file.read_text() for file in traces.iterdir())
    return Trace(
        {(host, int(port)) for port, host in _ADDRESS.findall(calls)},
        {
            *map(Path, _OPENED_TO_WRITE.findall(calls)),
            *(Path(parent or ROOT, name) for parent, name in _MADE_FOLDER.findall(calls)),
        },
        ran.stdout,
    )
