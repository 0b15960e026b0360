"""Reads an exported SVG as a viewer would, with no help from the code that laid it out."""

import re
from xml.etree import ElementTree

import numpy as np
from PySide6.QtCore import QRectF
from PySide6.QtGui import QFont, QFontMetricsF, QTransform

_FOR_THE_MOUSE = re.compile(r"\b([Cc]lick|[Dd]rag|[Hh]over|scroll|maximise|zoom in)\b|\+\d+ more")


def _numbers(text):
    return [float(each) for each in re.findall(r"-?[\d.]+(?:e[-+]?\d+)?", text)]


def _tag(element):
    return element.tag.split("}")[1]


def texts_of(path):
    """Each with its box and the box that clips it, on the page."""
    root = ElementTree.parse(path).getroot()
    clips = {}
    for clip in (each for each in root.iter() if _tag(each) == "clipPath"):
        corners = np.reshape(_numbers(clip[0].get("d")), (-1, 2))
        clips[clip.get("id")] = QRectF(*corners.min(axis=0), *np.ptp(corners, axis=0))

    def visit(element, to, room):
        if matrix := element.get("transform"):
            to = QTransform(*_numbers(matrix)) * to
        if clip := element.get("clip-path"):
            room = room.intersected(clips[clip[5:-1]])
        if _tag(element) == "text" and (text := "".join(element.itertext()).strip()):
            font = QFont(element.get("font-family"))
            font.setPixelSize(round(float(element.get("font-size"))))
            font.setBold(element.get("font-weight") == "700")
            at = float(element.get("x")), float(element.get("y"))
            yield (
                text,
                to.mapRect(QFontMetricsF(font).tightBoundingRect(text).translated(*at)),
                room,
            )
        for child in element:
            yield from visit(child, to, room)

    return list(visit(root, QTransform(), QRectF(*_numbers(root.get("viewBox")))))


def words_of(path):
    return " ".join(text for text, *_ in texts_of(path))


def cut_texts(path):
    """Those that are clipped, shortened, or meant for someone with a mouse."""
    return [
        text
        for text, box, room in texts_of(path)
        if not room.adjusted(-1.5, -1.5, 1.5, 1.5).contains(box)
        or re.search(r"\w…(?!\d)", text)
        or _FOR_THE_MOUSE.search(text)
    ]
