import os
from posix import O_APPEND, O_CREAT, O_WRONLY, fstat, write
from posix import open as open_file

MAX_BYTES = 4_000_000

# Opened once and without `open`, which tests often replace.
notes = open_file(os.environ.get("SLUICE_NOTES", os.devnull), O_WRONLY | O_APPEND | O_CREAT)


def add_note(line):
    write(notes, f"{line}\n".encode())


def has_room():
    return fstat(notes).st_size < MAX_BYTES
