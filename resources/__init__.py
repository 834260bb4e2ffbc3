"""Files that ship with Villus: models, the report template, icons, style and the manual."""

from pathlib import Path

FOLDER = Path(__file__).parent
MANUAL = FOLDER.parent / "docs"
MODELS = FOLDER / "models"
