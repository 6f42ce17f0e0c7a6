"""A private Slurm: for any user with one node on the loopback interface, or on given hosts."""

import contextlib
import getpass
import os
import socket
import subprocess
import tempfile
from pathlib import Path

from harness import need, run, start, wait_until
from hosts import Host

CONFIGURATION = """
ClusterName=test
SlurmctldHost={head.name}({head.address})
SlurmctldPort={ports[0]}
SlurmdPort={ports[1]}
AuthType=auth/munge
AuthInfo=socket={folder}/munge.socket
SlurmUser={user}
SlurmdUser={user}
MailProg=/bin/true
StateSaveLocation={folder}/state
SlurmdSpoolDir={folder}/%n
TmpFS={folder}/%n
SlurmctldPidFile={folder}/slurmctld.pid
SlurmdPidFile={folder}/%n.pid
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
JobAcctGatherType=jobacct_gather/none
SelectType=select/cons_tres
SchedulerParameters=sched_interval=1,batch_sched_delay=0
CommunicationParameters=NoInAddrAny,NoCtldInAddrAny
SlurmdParameters=config_overrides
{nodes}
PartitionName=all Nodes=ALL Default=YES State=UP
"""


def free_ports():
    with socket.create_server(("127.0.0.1", 0)) as first, socket.create_server(("127.0.0.1", 0)) as second:
        return first.getsockname()[1], second.getsockname()[1]


@contextlib.contextmanager
def private_slurm(hosts=None):
    """The controller and the clients belong on the first host."""
    hosts = hosts or [Host(socket.gethostname().split(".")[0], "127.0.0.1")]
    head = hosts[0]
    os.environ["PATH"] += ":/usr/sbin"
    need("munged", "slurmctld", "slurmd", "srun")
    with tempfile.TemporaryDirectory() as name, contextlib.ExitStack() as daemons:
        folder = Path(name)
        for part in ("state", *(host.name for host in hosts)):
            (folder / part).mkdir()
        (folder / "munge.key").write_bytes(os.urandom(128))
        (folder / "munge.key").chmod(0o600)
        nodes = "\n".join(f"NodeName={host.name} NodeAddr={host.address} CPUs=8" for host in hosts)
        (folder / "slurm.conf").write_text(
            CONFIGURATION.format(folder=folder, head=head, nodes=nodes, ports=free_ports(), user=getpass.getuser())
        )
        environment = {"SLURM_CONF": folder / "slurm.conf"}

        def start_daemon(host, *command):
            log = daemons.enter_context(open(folder / f"{host.name}.{command[0]}.log", "w"))
            daemon = daemons.enter_context(start(*host.enter, *command, env=environment, stdout=log, stderr=subprocess.STDOUT))
            daemons.callback(daemon.terminate)

        files = {"key-file": "key", "socket": "socket", "pid-file": "pid", "seed-file": "seed"}
        start_daemon(head, "munged", "-F", "-f", *(f"--{key}={folder}/munge.{end}" for key, end in files.items()))
        wait_until((folder / "munge.socket").exists)
        start_daemon(head, "slurmctld", "-D")
        for host in hosts:
            start_daemon(host, "slurmd", "-D")
        wait_until(lambda: run(*head.enter, "sinfo", "-h", "-o", "%t", env=environment).stdout.strip() == "idle")
        yield environment
