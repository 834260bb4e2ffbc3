"""Small pictures for the editor's questions. They are made off the window's thread."""

from PySide6.QtCore import Qt
from PySide6.QtGui import QImage, QPixmap
from PySide6.QtWidgets import QLabel

from core.study import Frame


def thumbnail(frame: Frame, side: int) -> QImage:
    """The frame scaled to fit a square; a null image if it is unreadable."""
    pixels = frame.picture()
    if pixels is None:
        return QImage()
    height, width = pixels.shape[:2]
    image = QImage(pixels.data, width, height, pixels.strides[0], QImage.Format.Format_RGB888)
    smooth = Qt.TransformationMode.SmoothTransformation
    return image.copy().scaled(side, side, Qt.AspectRatioMode.KeepAspectRatio, smooth)


def picture_label(image: QImage, name: str) -> QLabel:
    result = QLabel()
    result.setPixmap(QPixmap.fromImage(image))
    result.setAccessibleName(name)
    return result
