"""A real file system that is small enough to fill: a tmpfs in a mount namespace of its own."""

import errno
import os
import shutil
import subprocess
from pathlib import Path

from support import require
from support.resources import libc


class SmallDisk:
    """Only processes that are started with `options` see it at `folder`. The test sees it at `view`."""

    def __init__(self, folder, mebibytes):
        require(shutil.which("unshare"), "unshare is not installed")
        folder.mkdir(mode=0o700)
        script = f'mount -t tmpfs -o size={mebibytes}m,mode=700 small "$0" && echo mounted && cat'
        self.holder = subprocess.Popen(
            ["unshare", "--map-root-user", "--mount", "sh", "-c", script, folder],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
        )
        require(self.holder.stdout.readline() == b"mounted\n", "this machine does not let a user mount a tmpfs")
        self.view = Path(f"/proc/{self.holder.pid}/root{folder}")
        self.options = {"preexec_fn": self.enter}

    def enter(self):
        working_folder = os.getcwd()
        for namespace in [os.open(f"/proc/{self.holder.pid}/ns/{kind}", os.O_RDONLY) for kind in ("user", "mnt")]:
            assert libc.setns(namespace, 0) == 0
        os.chdir(working_folder)

    @property
    def free_bytes(self):
        return shutil.disk_usage(self.view).free

    def fill(self):
        """Takes every block that is free, as another program would."""
        with (self.view / "filler").open("ab", buffering=0) as filler:
            try:
                while True:
                    filler.write(bytes(1 << 16))
            except OSError as error:
                if error.errno != errno.ENOSPC:
                    raise
        assert self.free_bytes == 0

    def clear(self):
        (self.view / "filler").unlink()

    def close(self):
        self.holder.communicate()
