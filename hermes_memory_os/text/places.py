"""Knows the names of countries and larger cities, in English and Chinese."""

from functools import cache
from importlib.resources import files

from hermes_memory_os.text.normalise import fold

# What people call some places that the list has under another name, or not at all.
_ALSO = "uk us usa u.k u.s america britain england scotland wales holland korea uae nyc sf bangalore cologne frankfurt"
# Towns whose names are as likely to mean a product, a company or something everyday.
_NAMESAKES = """
aurora central colima commerce cordova delta enterprise halifax hitachi independence jupiter kawasaki kobo male mercury
metro mission mobile mongo nice normal orange paradise phoenix reading sale santander sierra split spring sunrise
surprise temple titan toyota union ventura
"""


@cache
def _names() -> frozenset[str]:
    lines = (files("hermes_memory_os.text") / "places.txt").read_text(encoding="utf-8").splitlines()
    listed = {name for line in lines if not line.startswith("#") for name in line.split()}
    return frozenset((listed | set(_ALSO.split())) - set(_NAMESAKES.split()))


def is_city_or_country(name: str) -> bool:
    """False says little: the list has no villages, and few districts."""
    return "_".join(fold(name).split()).removeprefix("the_") in _names()
