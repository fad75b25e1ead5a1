"""The program's other names, as a wheel installs them. Each runs one of its subcommands."""

import os
import signal
import subprocess
import sys
from pathlib import Path


def _run(subcommand: str) -> int:
    # The program lies beside this launcher's script, unless that is a copy: then it lies beside the interpreter.
    program = Path(sys.argv[0]).resolve().with_name("edge-profile-mcp.exe" if os.name == "nt" else "edge-profile-mcp")
    if not program.exists():
        program = Path(sys.executable).with_name(program.name)
    arguments = [str(program), subcommand, *sys.argv[1:]]
    if os.name != "nt":
        os.execv(program, arguments)
    # The program gets Ctrl+C too, and must have time to close its browser.
    signal.signal(signal.SIGINT, lambda *_: None)
    return subprocess.call(arguments)


def cli() -> int:
    return _run("cli")


def fetch() -> int:
    return _run("fetch")


def search() -> int:
    return _run("search")


def search_rss() -> int:
    return _run("search-rss")


def bridge() -> int:
    return _run("bridge")
