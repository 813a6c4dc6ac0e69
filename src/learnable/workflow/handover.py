"""Hands a job's script over to the warm process, and waits for it.

It is also a program that goes before a command, as `nice` does: `python handover.py python SCRIPT`. A script that is
handed over that way is spared the import of Snakemake. Every job pays for the imports here, so they are few.
"""

import marshal
import os
import socket
import sys

# Holds the path of the socket, after the installation that listens on it.
ADDRESS = "LEARNABLE_WARM_ADDRESS"
# The warm process's answers. If the job fails, it gives none.
SUCCEEDED = b"0"
DECLINED = b"-"


def installation() -> str:
    """Returns what tells this Python and this copy of learnable from any other."""
    return f"{sys.prefix}\n{os.path.realpath(__file__)}\n"


def socket_path() -> str | None:
    """Returns where this installation's warm process listens, or None if the run has none."""
    address = os.getenv(ADDRESS, "")
    if address.startswith(installation()):
        return address.removeprefix(installation())
    return None


def hand_over(script: str, search_path: list[str]) -> None:
    """Has the warm process run the script, and exits with its status. Returns only if it must be run some other way."""
    path = socket_path()
    if path is None:
        return
    with socket.socket(socket.AF_UNIX) as connection:
        if connection.connect_ex(path) != 0:
            return
        socket.send_fds(connection, [b"."], [sys.stdout.fileno(), sys.stderr.fileno()])
        request = {
            "script": script,
            "folder": os.getcwd(),
            "process_group": os.getpgrp(),
            "environment": dict(os.environ),
            "search_path": search_path,
        }
        connection.sendall(marshal.dumps(request))
        try:
            answer = connection.recv(1)
        except KeyboardInterrupt:
            sys.exit(1)
    if answer != DECLINED:
        sys.exit(0 if answer == SUCCEEDED else 1)


def _launch(command: list[str]) -> None:
    # With `--sdm conda`, the command names another Python.
    if len(command) == 2 and command[0] == sys.orig_argv[0]:
        script = command[1]
        hand_over(script, [os.path.dirname(script), *sys.path])
    os.execvp(command[0], command)


if __name__ == "__main__":
    _launch(sys.argv[1:])
