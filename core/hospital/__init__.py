"""Talks DICOM to the hospital's servers. Only ``association`` and ``lookup`` load pynetdicom."""
