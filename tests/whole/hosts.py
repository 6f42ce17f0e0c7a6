"""Two hosts on this machine, each with its own network, name, /dev/shm and monotonic clock."""

import contextlib
import dataclasses
import os
import shlex
import tempfile
from pathlib import Path

import pytest

from harness import need, run, start

# Each host's address, and how many seconds its monotonic clock is ahead.
HOSTS = {"node1": ("10.77.0.1", 0), "node2": ("10.77.0.2", 500000)}
NAMESPACES = ["--net", "--uts", "--mount", "--time"]

# The host lasts until its input is closed.
BOOT = """
hostname {name}
mount --bind {folder}/hosts /etc/hosts
mount -t tmpfs shm /dev/shm
ip link set lo up
echo $$
read -r _
"""

# Like ssh, it skips options and brings no environment along.
REMOTE_SHELL = """#!/bin/sh
while [ "${{1#-}}" != "$1" ]; do shift; done
case $1 in
{cases}
esac
shift
exec env -i PATH="$PATH" HOME=/ $enter sh -c "$*"
"""


@dataclasses.dataclass
class Host:
    name: str
    address: str
    pid: str = ""  # of a process on it, unless it is this machine itself

    @property
    def enter(self):
        """What runs a command there, in the current folder."""
        return ["nsenter", "--target", self.pid, *NAMESPACES, "--wd=."] if self.pid else []


def must(*command):
    result = run(*command)
    assert result.returncode == 0, result.stderr


def boot(name, folder, running):
    address, ahead = HOSTS[name]
    clocks = ["--monotonic", ahead, "--boottime", ahead]
    holder = running.enter_context(start("unshare", *NAMESPACES, *clocks, "--fork", "sh", "-ec", BOOT.format(name=name, folder=folder)))
    pid = holder.stdout.readline().strip()
    assert pid, holder.stderr.read()
    return Host(name, address, pid)


@contextlib.contextmanager
def two_hosts():
    """The hosts, and a program that stands for ssh between them."""
    os.environ["PATH"] += ":/usr/sbin"
    need("ip", "unshare", "nsenter")
    if os.geteuid() != 0:
        pytest.skip("hosts in namespaces need root")
    refusal = run("unshare", *NAMESPACES, "--fork", "true").stderr
    if refusal:
        pytest.skip(f"namespaces are not available here: {refusal}")
    with tempfile.TemporaryDirectory() as name, contextlib.ExitStack() as running:
        folder = Path(name)
        (folder / "hosts").write_text("127.0.0.1 localhost\n" + "".join(f"{address} {name}\n" for name, (address, _) in HOSTS.items()))
        first, second = hosts = [boot(name, folder, running) for name in HOSTS]
        must(*first.enter, "ip", "link", "add", "eth0", "type", "veth", "peer", "name", "eth0", "netns", second.pid)
        for host in hosts:
            must(*host.enter, "ip", "address", "add", f"{host.address}/24", "dev", "eth0")
            must(*host.enter, "ip", "link", "set", "eth0", "up")
        remote_shell = folder / "rsh"
        cases = (f"{host.name} | {host.address}) enter={shlex.quote(' '.join(host.enter))} ;;" for host in hosts)
        remote_shell.write_text(REMOTE_SHELL.format(cases="\n".join(cases)))
        remote_shell.chmod(0o755)
        yield hosts, remote_shell
