"""A private one-node Slurm on the loopback interface, for any user."""

import contextlib
import getpass
import os
import socket
import subprocess
import tempfile
from pathlib import Path

from harness import need, run, start, wait_until

CONFIGURATION = """
ClusterName=test
SlurmctldHost={host}(127.0.0.1)
SlurmctldPort={ports[0]}
SlurmdPort={ports[1]}
AuthType=auth/munge
AuthInfo=socket={folder}/munge.socket
SlurmUser={user}
SlurmdUser={user}
MailProg=/bin/true
StateSaveLocation={folder}/state
SlurmdSpoolDir={folder}/spool
SlurmctldPidFile={folder}/slurmctld.pid
SlurmdPidFile={folder}/slurmd.pid
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
JobAcctGatherType=jobacct_gather/none
SelectType=select/cons_tres
SchedulerParameters=sched_interval=1,batch_sched_delay=0
CommunicationParameters=NoInAddrAny,NoCtldInAddrAny
SlurmdParameters=config_overrides
NodeName={host} NodeAddr=127.0.0.1 CPUs=8
PartitionName=all Nodes={host} Default=YES State=UP
"""


def free_ports():
    with socket.create_server(("127.0.0.1", 0)) as first, socket.create_server(("127.0.0.1", 0)) as second:
        return first.getsockname()[1], second.getsockname()[1]


@contextlib.contextmanager
def private_slurm():
    os.environ["PATH"] += ":/usr/sbin"
    need("munged", "slurmctld", "slurmd", "srun")
    with tempfile.TemporaryDirectory() as name, contextlib.ExitStack() as daemons:
        folder = Path(name)
        for part in ("state", "spool"):
            (folder / part).mkdir()
        (folder / "munge.key").write_bytes(os.urandom(128))
        (folder / "munge.key").chmod(0o600)
        host = socket.gethostname().split(".")[0]
        (folder / "slurm.conf").write_text(
            CONFIGURATION.format(folder=folder, host=host, ports=free_ports(), user=getpass.getuser())
        )
        environment = {"SLURM_CONF": folder / "slurm.conf"}

        def start_daemon(*command):
            log = daemons.enter_context(open(folder / f"{command[0]}.log", "w"))
            daemon = daemons.enter_context(start(*command, env=environment, stdout=log, stderr=subprocess.STDOUT))
            daemons.callback(daemon.terminate)

        files = {"key-file": "key", "socket": "socket", "pid-file": "pid", "seed-file": "seed"}
        start_daemon("munged", "-F", "-f", *(f"--{key}={folder}/munge.{end}" for key, end in files.items()))
        wait_until((folder / "munge.socket").exists)
        start_daemon("slurmctld", "-D")
        start_daemon("slurmd", "-D")
        wait_until(lambda: run("sinfo", "-h", "-o", "%t", env=environment).stdout.strip() == "idle")
        yield environment
