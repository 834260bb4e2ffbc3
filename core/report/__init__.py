"""What a report says, and how it is signed.

A ``Case`` holds the inputs, and ``gather`` works out its ``Contents``. A ``Report`` is those
contents with their pictures: of a draft, of a signed version or of an anonymous copy. The page
(``html``), the PDF and every export are written from a ``Report`` alone.
"""

from core.report.case import Case

__all__ = ["Case"]
