"""A drawn figure as a picture or a file."""

from collections.abc import Sequence
from pathlib import Path

from PySide6.QtCore import QBuffer, QMarginsF, QPointF, QRect, QRectF, QSizeF, Qt
from PySide6.QtGui import QImage, QPageSize, QPainter, QPdfWriter

from kernelviz.atomic import replacing
from kernelviz.errors import KernelvizError
from kernelviz.export.figure_style import FIGURE_SUFFIXES
from kernelviz.ui.figures.figure import Figure
from kernelviz.ui.theme import on_paper

_PRINT_DPI, _LAYOUT_DPI = 300, 96
_MOST_PIXELS = 120_000_000
_FRAME_MS, _HELD_MS = 110, 900


def checked_suffix(path: Path) -> str:
    if path.suffix.lower() not in FIGURE_SUFFIXES:
        raise KernelvizError(
            f"A figure's name must end in .png, .svg or .pdf, and a sweep's in .gif: “{path.name}”."
        )
    return path.suffix.lower()


def image_of(figure: Figure, dpi: float = _PRINT_DPI) -> QImage:
    ratio = figure.scale * dpi / _LAYOUT_DPI
    size = (figure.size * ratio).toSize()
    if size.width() * size.height() > _MOST_PIXELS:
        raise KernelvizError("This figure is too large for a picture. Save it as SVG or PDF.")
    image = QImage(size, QImage.Format.Format_RGB32)
    image.fill(Qt.GlobalColor.white)
    image.setDevicePixelRatio(max(ratio, 1))
    with QPainter(image) as painter:
        if ratio < 1:  # Qt takes no ratio below one.
            _fill_device(painter, figure.size, QSizeF(size))
        figure.render(painter)
    image.setDevicePixelRatio(1)
    image.setDotsPerMeterX(round(dpi / 0.0254))
    image.setDotsPerMeterY(image.dotsPerMeterX())
    return image


def _fill_device(painter: QPainter, layout: QSizeF, device: QSizeF) -> None:
    """Through the viewport, as the plots' items reset the world transform."""
    painter.setWindow(QRect(0, 0, round(100 * layout.width()), round(100 * layout.height())))
    painter.setViewport(QRect(0, 0, round(100 * device.width()), round(100 * device.height())))


def _png(image: QImage) -> bytes:
    buffer = QBuffer()
    buffer.open(QBuffer.OpenModeFlag.WriteOnly)
    image.save(buffer, "PNG")  # type: ignore[call-overload]
    return bytes(buffer.data().data())


def plot_alone(figure: Figure) -> bytes:
    """The first view's plot without its title and captions, as a PNG for a sharp screen."""
    plot = figure.views[0].plot
    image = QImage(plot.size() * 2, QImage.Format.Format_RGB32)
    image.fill(Qt.GlobalColor.white)
    image.setDevicePixelRatio(2)
    with QPainter(image) as painter, on_paper():
        plot.paint_figure(painter, QRectF(plot.rect()))
    return _png(image)


def _svg(figure: Figure, buffer: QBuffer) -> None:
    from PySide6.QtSvg import QSvgGenerator

    generator = QSvgGenerator(QSvgGenerator.SvgVersion.Svg11)  # The older one cannot clip.
    generator.setOutputDevice(buffer)
    generator.setResolution(figure.resolution)
    generator.setSize((figure.size * (figure.scale * figure.resolution / _LAYOUT_DPI)).toSize())
    generator.setViewBox(QRectF(QPointF(), figure.size))
    generator.setTitle(", ".join(view.title for view in figure.views))
    generator.setDescription("Made with kernelviz")
    with QPainter(generator) as painter:
        figure.render(painter)


def _pdf(figure: Figure, buffer: QBuffer) -> None:
    writer, inches = QPdfWriter(buffer), figure.size * (figure.scale / _LAYOUT_DPI)
    writer.setResolution(figure.resolution)
    exact = QPageSize.SizeMatchPolicy.ExactMatch
    writer.setPageSize(QPageSize(inches, QPageSize.Unit.Inch, "", exact))
    writer.setPageMargins(QMarginsF())
    writer.setCreator("kernelviz")
    with QPainter(writer) as painter:
        _fill_device(painter, figure.size, inches * figure.resolution)
        figure.render(painter)


def save(figure: Figure, path: Path) -> None:
    buffer, suffix = QBuffer(), checked_suffix(path)
    buffer.open(QBuffer.OpenModeFlag.WriteOnly)
    if suffix == ".png":
        buffer.write(_png(image_of(figure)))
    else:
        (_svg if suffix == ".svg" else _pdf)(figure, buffer)
    with replacing(path) as stream:
        stream.write(buffer.data().data())


def save_animation(frames: Sequence[QImage], path: Path) -> None:
    """As a GIF that loops, and rests at each end. It may run on any thread."""
    from PIL import Image

    size = max(each.width() for each in frames), max(each.height() for each in frames)
    pictures = []
    for frame in frames:
        own = frame.convertToFormat(QImage.Format.Format_RGBX8888)
        pictures.append(Image.new("RGB", size, "white"))
        pictures[-1].paste(
            Image.frombytes("RGBX", (own.width(), own.height()), bytes(own.constBits()))
        )
    pauses = [_HELD_MS, *[_FRAME_MS] * (len(frames) - 2), _HELD_MS][: len(frames)]
    with replacing(path) as stream:
        pictures[0].save(
            stream, "GIF", save_all=True, append_images=pictures[1:], duration=pauses, loop=0
        )
