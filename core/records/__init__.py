"""Reviews on disk: their journals and blobs, the unit's folder, backups and the worklist."""

from core.records.deletion import delete_records
from core.records.earlier import adopt_review, earlier_review
from core.records.facts import CONTENTS, HTML, PDF, Facts
from core.records.folders import NotSaved, UnitAway, choose_unit, current_unit
from core.records.index import Card, Row, State
from core.records.moving import move_into_unit, reviews_to_move
from core.records.opening import find_record, open_by_id, open_listed, open_record
from core.records.record import SYNC_EVERY, Record
from core.records.shelf import DamagedBlob
from core.records.transfer import SUFFIX, back_up, import_review
from core.records.worklist import worklist

__all__ = [
    "CONTENTS",
    "HTML",
    "PDF",
    "SUFFIX",
    "SYNC_EVERY",
    "Card",
    "DamagedBlob",
    "Facts",
    "NotSaved",
    "Record",
    "Row",
    "State",
    "UnitAway",
    "adopt_review",
    "back_up",
    "choose_unit",
    "current_unit",
    "delete_records",
    "earlier_review",
    "find_record",
    "import_review",
    "move_into_unit",
    "open_by_id",
    "open_listed",
    "open_record",
    "reviews_to_move",
    "worklist",
]
