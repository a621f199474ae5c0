"""The real `makiba` command, in a process of its own."""

import re
import subprocess
import sys
from contextlib import contextmanager

from tests.support.http import Client

MAKIBA = (sys.executable, "-m", "companion")
ON_LOOPBACK = ("--host", "127.0.0.1", "--no-browser")


@contextmanager
def serving(data_dir, *arguments, command="serve"):
    """The process, with `banner` and `http` added. It is killed on leaving, if it still runs."""
    arguments = [*MAKIBA, command, *ON_LOOPBACK, "--port", "0", "--data-dir", data_dir, *arguments]
    with subprocess.Popen(list(map(str, arguments)), stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        try:
            process.banner = ""
            while "Ctrl-C" not in process.banner:
                line = process.stdout.readline()
                assert line, process.stderr.read().decode()
                process.banner += line.decode(errors="replace")
            process.http = Client(int(re.search(r":(\d+)/", process.banner)[1]))
            yield process
        finally:
            process.kill()
