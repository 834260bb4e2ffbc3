"""The forms in which a report leaves Villus: tables, pictures, clips, DICOM and a PACS."""
