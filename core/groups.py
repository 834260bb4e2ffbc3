"""Putting together things that belong together."""

from collections.abc import Callable, Iterable
from itertools import chain


def connected[Item](
    items: Iterable[Item], linked: Callable[[Item, Item], bool]
) -> list[list[Item]]:
    """Groups in which any two items are linked, directly or through others."""
    groups: list[list[Item]] = []
    for item in items:
        met = [group for group in groups if any(linked(item, other) for other in group)]
        groups = [group for group in groups if group not in met]
        groups.append([item, *chain.from_iterable(met)])
    return groups
