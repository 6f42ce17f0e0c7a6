"""The emulated machine of tests/aarch64/counters.sh, whose PMU counts exactly."""

import os
import re
import select
import shlex
import subprocess
from contextlib import contextmanager

from harness import BUILD, Report, start

FOLDER = BUILD / "counters"
# With -icount an instruction takes one cycle and one nanosecond, however busy the host is. The PMU
# then counts the instructions of all cores, so there is only one.
MACHINE = "-machine virt -cpu cortex-a57,pmu=on -icount shift=0,sleep=off -smp 1 -m 1G -nic none -no-reboot"
CONSOLE = "-display none -monitor none -serial stdio"
LONGEST_SILENCE_SECONDS = 600


class Guest:
    def __init__(self, qemu):
        self.qemu = qemu
        self.answer()

    def answer(self):
        received = b""
        while not (found := re.search(rb"\nstatus (\d+)\n$", received)):
            is_ready = select.select([self.qemu.stdout], [], [], LONGEST_SILENCE_SECONDS)[0]
            more = os.read(self.qemu.stdout.fileno(), 1 << 16) if is_ready else b""
            assert more, f"the machine stopped after: {received!r}"
            received += more
        return int(found[1]), received[: found.start()].decode()

    def run(self, *command):
        """Its output, with stderr's."""
        print(shlex.join(map(str, command)), file=self.qemu.stdin, flush=True)
        status, output = self.answer()
        assert status == 0, output
        return output

    def profile(self, events, *command, options=(), under=()):
        self.run("rm", "-rf", "experiment")
        return GuestReport(self, self.run(*under, "prun", "-o", "experiment", "-E", events, *options, *command))

    @contextmanager
    def setting(self, file, value):
        before = self.run("sh", "-c", f"cat {file} && echo {value} | tee {file}").split()[0]
        try:
            yield
        finally:
            self.run("sh", "-c", f"echo {before} | tee {file}")


class GuestReport(Report):
    def __init__(self, guest, output):
        self.guest = guest
        self.output = output
        super().__init__("experiment")

    def text(self, *options):
        return self.guest.run("prun-report", *options, self.folder)


@contextmanager
def booted():
    system = ["-kernel", FOLDER / "kernel", "-initrd", FOLDER / "initrd", "-append", "loglevel=1 panic=-1 cryptomgr.notests"]
    with start("qemu-system-aarch64", *MACHINE.split(), *CONSOLE.split(), *system, stderr=subprocess.STDOUT) as qemu:
        try:
            yield Guest(qemu)
        finally:
            qemu.kill()
