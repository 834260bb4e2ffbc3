"""Picture files, of one page or several."""

import logging
import warnings

# Damage and size are reported by Villus, once and in its own words.
warnings.filterwarnings("ignore", module=r"PIL\.")
logging.getLogger("tifffile").disabled = True
