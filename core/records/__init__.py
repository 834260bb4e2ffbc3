"""Reviews on disk: their journals and blobs, the unit's folder, backups and the worklist."""

from core.records.added_files import adopt_review, earlier_review
from core.records.atlas_findings import signed_examples
from core.records.audit import Audit, Measure, audit, by_quarter
from core.records.deletion import delete_records
from core.records.facts import CONTENTS, HTML, PDF, Facts
from core.records.folders import NotSaved, UnitAway, choose_unit, current_unit
from core.records.index import State, StudyCard, WorklistRow
from core.records.moving import move_into_unit, reviews_to_move
from core.records.opening import find_record, open_by_id, open_listed, open_record
from core.records.patients import PatientStudies, earlier_studies, patients, refile
from core.records.record import SYNC_EVERY, Record
from core.records.shelf import DamagedBlob
from core.records.table import write_table
from core.records.transfer import SUFFIX, back_up, import_review
from core.records.unit_backup import BackupStep, back_up_unit, restore_unit
from core.records.worklist import growing_worklist, worklist

__all__ = [
    "CONTENTS",
    "HTML",
    "PDF",
    "SUFFIX",
    "SYNC_EVERY",
    "Audit",
    "BackupStep",
    "DamagedBlob",
    "Facts",
    "Measure",
    "NotSaved",
    "PatientStudies",
    "Record",
    "State",
    "StudyCard",
    "UnitAway",
    "WorklistRow",
    "adopt_review",
    "audit",
    "back_up",
    "back_up_unit",
    "by_quarter",
    "choose_unit",
    "current_unit",
    "delete_records",
    "earlier_review",
    "earlier_studies",
    "find_record",
    "growing_worklist",
    "import_review",
    "move_into_unit",
    "open_by_id",
    "open_listed",
    "open_record",
    "patients",
    "refile",
    "restore_unit",
    "reviews_to_move",
    "signed_examples",
    "worklist",
    "write_table",
]
