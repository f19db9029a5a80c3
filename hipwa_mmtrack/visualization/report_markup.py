"""Build HTML as a tree, so that every name from a user is escaped when the page is written."""

from copy import copy
from xml.etree.ElementTree import Element

from hipwa_mmtrack.visualization.drawing import identity_colour


def tag(name: str, /, *content: Element | str, **attributes: object) -> Element:
    """An element. In attribute names `_` stands for `-`, and a trailing one is dropped."""
    element = Element(
        name, {key.rstrip("_").replace("_", "-"): str(value) for key, value in attributes.items()}
    )
    for child in content:
        if isinstance(child, Element):
            # Text after a child is stored in the child, which may be used elsewhere too.
            element.append(copy(child))
        elif len(element):
            element[-1].tail = (element[-1].tail or "") + child
        else:
            element.text = (element.text or "") + child
    return element


def label(text: str, colour: str) -> Element:
    """Text behind a dot of colour."""
    return tag("span", tag("i", class_="dot", style=f"background:{colour}"), text)


def track_colour(identity: int) -> str:
    """The colour that a track has in the videos, for CSS."""
    return "#" + bytes(reversed(identity_colour(identity))).hex()
