"""Works out which of a file's headings hold the wanted columns."""

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from crowdscribe.formats.tables.grid import heading_key, shown

Headings = Mapping[str, Sequence[str]]  # each column's name, and other headings that it may have
Chosen = Mapping[str, str]  # the heading that a person gave for a column; "" leaves it out

# The 3 of "mp3" is no number.
_LAST_NUMBER = re.compile(r"(?i)(?<!\d)(?<!mp)(\d{1,6})(?=(?:\D|(?<=mp)\d)*$)")


class UnclearColumns(ValueError):
    """The end of a message about a header."""


@dataclass(frozen=True, slots=True)
class Family:
    """One column, or several that differ only in a number, as when a row holds many clips."""

    name: str
    positions: dict[int | None, int]  # by number; one column alone has None

    @property
    def numbered(self) -> bool:
        return None not in self.positions

    def position(self, number: int | None, otherwise: int) -> int:
        return self.positions.get(number if self.numbered else None, otherwise)


def families(headings: Sequence[str]) -> list[Family]:
    """Every heading is in exactly one."""
    groups: dict[tuple[str, bool], list[tuple[int, int]]] = defaultdict(list)
    for position, heading in enumerate(headings):
        number = _LAST_NUMBER.search(heading[:200])
        stem = heading_key(_without_number(heading)) if number else str(position)
        groups[stem, bool(number)].append((int(number[1]) if number else 0, position))
    found = []
    for members in groups.values():
        if len(dict(members)) == len(members) > 1:
            name = _without_number(headings[members[0][1]]).strip()
            found.append(Family(name, dict(sorted(members))))
        else:
            found += [Family(headings[at].strip(), {None: at}) for _, at in members]
    return found


def _without_number(heading: str) -> str:
    return _LAST_NUMBER.sub("", heading[:200], count=1)


def headed(headings: Sequence[str], names: Sequence[str]) -> Family | None:
    """The single column with the first of these names that the header has."""
    keys = [heading_key(heading) for heading in headings]
    for name in names:
        if (key := heading_key(name)) in keys:
            return Family(headings[keys.index(key)].strip(), {None: keys.index(key)})
    return None


def named(headings: Sequence[str], name: str) -> Family | None:
    """What a person means by a heading: that column, or else the family of that name."""
    key = heading_key(name)
    numbered = (family for family in families(headings) if heading_key(family.name) == key)
    return headed(headings, [name]) or next(numbered, None)


def refuse_repeated_headings(headings: Sequence[str], found: Mapping[str, Family]) -> None:
    keys = [heading_key(heading) for heading in headings]
    for column, family in found.items():
        if any(keys.count(keys[position]) > 1 for position in family.positions.values()):
            raise UnclearColumns(f"two columns are headed {column!r}")


def numbers_in_a_row(found: Mapping[str, Family], required: Sequence[str]) -> list[int | None]:
    """One for each record that a row holds. Columns pair up by number, never by their order."""
    first, *others = (found[column] for column in required)
    for other in others:
        if first.numbered != other.numbered or other.positions.keys() - first.positions.keys():
            names = f"{shown(first.name)} and {shown(other.name)}"
            raise UnclearColumns(f"the columns {names} are not numbered alike")
    return [number for number in first.positions if all(number in o.positions for o in others)]


def headings_to_choose(headings: Sequence[str]) -> list[str]:
    """What `named` understands, for a person to choose from."""
    numbered = [family.name for family in families(headings) if family.numbered]
    names = (heading.strip()[:200] for heading in [*numbered, *headings])
    return list(dict.fromkeys(name for name in names if heading_key(name) and "\0" not in name))
