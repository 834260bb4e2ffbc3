"""Asks the hospital's modality worklist for orders, by C-FIND (DICOM PS3.4, annex K)."""

import re
from collections.abc import Generator
from contextlib import closing, suppress
from datetime import date
from itertools import islice

from pydicom import Dataset
from pydicom.config import IGNORE
from pydicom.dataelem import DataElement
from pydicom.uid import UID
from pynetdicom.sop_class import ModalityWorklistInformationFind
from pynetdicom.status import MODALITY_WORKLIST_SERVICE_CLASS_STATUS, code_to_category

from core.errors import VillusError
from core.hospital.association import associate, status_in_words
from core.hospital.search import Found, Match, Search
from core.hospital.server import Server
from core.review import Order, Patient
from core.words import person_name

MOST_ANSWERS = 200
ANSWER_SECONDS = 20
_NOT_TEXT = r"[*?\\=\x00-\x1f]"
"""What a server would take for a wildcard, or for the end of a value or of a name."""
_RETURNED = (
    "PatientBirthDate",
    "PatientSex",
    "StudyInstanceUID",
    "RequestedProcedureDescription",
)


def find_orders(server: Server, search: Search) -> Found:
    """The orders that fit, the latest first. Raises ``VillusError`` if the server will not say."""
    with closing(_answers(server, search)) as answers:
        taken = [_match(answer) for answer in islice(answers, MOST_ANSWERS + 1)]
    fitting = dict.fromkeys(filter(search.fits, taken[:MOST_ANSWERS]))
    matches = sorted(fitting, key=lambda match: match.patient.name.casefold())
    matches.sort(key=lambda match: match.scheduled or date.min, reverse=True)
    return Found(tuple(matches), complete=len(taken) <= MOST_ANSWERS)


def check_worklist(server: Server) -> None:
    """Ask for an order that cannot exist: a server may answer a C-ECHO and still refuse this."""
    find_orders(server, Search(patient_id="VILLUS-TEST", scheduled=date(1900, 1, 1)))


def _answers(server: Server, search: Search) -> Generator[Dataset]:
    """Each answer once, whichever of the name's spellings brought it."""
    model, seen = ModalityWorklistInformationFind, set()
    with associate(server, [model], answer_seconds=ANSWER_SECONDS) as association:
        if not association.is_established:
            raise VillusError(f"{server} has no worklist for {server.own_title}. Check the port.")
        try:
            for name in _name_patterns(search):
                for status, answer in association.send_c_find(_query(search, name), model):
                    _check(server, status, answer)
                    if answer is not None and (text := str(answer)) not in seen:
                        seen.add(text)
                        yield answer
        except GeneratorExit:
            association.abort()  # many servers would send the rest despite a C-CANCEL
            raise


def _check(server: Server, status: Dataset, answer: Dataset | None) -> None:
    if "Status" not in status:
        raise VillusError(
            f"{server} broke off, or gave no answer in {ANSWER_SECONDS} seconds. Try again, or "
            f"ask its administrator to allow {server.own_title}."
        )
    category = code_to_category(status.Status)
    if category not in ("Success", "Pending"):
        reason = status_in_words(status, MODALITY_WORKLIST_SERVICE_CLASS_STATUS)
        raise VillusError(f"{server} refused the search: {reason}. Show this to its administrator.")
    if category == "Pending" and answer is None:
        raise VillusError(f"{server} sent an order that cannot be read. Tell its administrator.")


def _name_patterns(search: Search) -> list[str]:
    """The name's longest word in each usual letter case, since some servers tell them apart.

    Where enough else is left, an accented letter is asked for as "anything": servers seldom
    compare text across character sets. ``Search.fits`` then checks the whole name.
    """
    if not search.name_words or search.patient_id or search.accession:
        return [""]
    word = re.sub(_NOT_TEXT, "?", max(search.name_words, key=len))[:62]
    spellings = [word, word.upper(), word.title()]
    if len(re.findall("[A-Za-z]", word)) >= 2:
        spellings = [re.sub(r"[^ -~]+", "*", each) for each in spellings]
    return list(dict.fromkeys(f"*{each.strip('*')}*" for each in spellings))


def _query(search: Search, name: str) -> Dataset:
    query, step = Dataset(), Dataset()
    query.PatientName = name
    query.PatientID = search.patient_id
    query.AccessionNumber = search.accession
    if not f"{name}{search.patient_id}{search.accession}".isascii():
        query.SpecificCharacterSet = "ISO_IR 192"
    for keyword in _RETURNED:
        setattr(query, keyword, "")
    modality = re.sub(r"[^A-Z0-9_ ]", "?", search.modality.upper())
    step.add(DataElement("Modality", "CS", modality, validation_mode=IGNORE))
    step.ScheduledProcedureStepStartDate = search.scheduled or ""
    step.ScheduledProcedureStepDescription = ""
    query.ScheduledProcedureStepSequence = [step]
    return query


def _match(answer: Dataset) -> Match:
    step = next(iter(answer.get("ScheduledProcedureStepSequence") or ()), Dataset())
    patient_id, uid = _text(answer, "PatientID"), _text(answer, "StudyInstanceUID")
    sex = _text(answer, "PatientSex").upper()
    return Match(
        Patient(
            person_name(_text(answer, "PatientName")),
            patient_id,
            _date(_text(answer, "PatientBirthDate")),
            next((each for each in ("F", "M", "O") if each == sex), ""),
        ),
        Order(patient_id, _text(answer, "AccessionNumber"), uid if UID(uid).is_valid else ""),
        _text(answer, "RequestedProcedureDescription")
        or _text(step, "ScheduledProcedureStepDescription"),
        _text(step, "Modality"),
        _date(_text(step, "ScheduledProcedureStepStartDate")),
    )


def _text(dataset: Dataset, keyword: str) -> str:
    return " ".join(str(dataset.get(keyword) or "").split())


def _date(text: str) -> date | None:
    with suppress(ValueError):
        return date.fromisoformat(text)
    return None
