"""Pictures, drawn by matplotlib."""

import logging
import os

# Both must come before matplotlib's import. No window is opened, so a backend named here could only be an error; and
# its log is about its own caches and settings.
os.environ.pop("MPLBACKEND", None)
logging.getLogger("matplotlib").setLevel(logging.CRITICAL)
