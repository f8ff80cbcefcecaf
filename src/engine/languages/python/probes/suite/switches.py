"""Loaded by a file that holds mutants behind switches. Its last line is a comment that says which one is on."""

from collections import Counter
from io import FileIO
from json import loads
from os import environ

from .notes import add_note


class Runaway(BaseException):
    pass


def switch_of(path):
    with FileIO(path) as file:
        options = loads(file.read().splitlines()[-1].lstrip(b"#"))
    active, hits, places = options["active"], Counter(), set()

    def is_on(number):
        if number != active:
            return False
        hits[number] += 1
        if hits[number] == 1:
            add_note(f"reached {active} {number} - ")
        if options["isBounded"] and hits[number] >= options["runawayHits"]:
            if hits[number] == options["runawayHits"]:
                add_note("runaway")
            raise Runaway("This mutant runs without end.")
        return True

    def note_reach(number):
        hits[number] += 1
        if hits[number] == options["busyHits"]:
            add_note(f"busy {number}")
        place = number, environ.get("PYTEST_CURRENT_TEST", "").partition("::")[0]
        if place not in places:
            places.add(place)
            add_note(f"reached {active} {number} - {place[1]}")
        return False

    return is_on if active >= 0 else note_reach
