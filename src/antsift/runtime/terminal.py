"""What a run shows: its own messages, in place of Kedro's log."""

import logging
import os
import sys
import warnings

import yaml
from kedro.framework.project import configure_logging
from kedro.utils import find_config_file
from tqdm import tqdm

from antsift.runtime.installation import packaged_conf
from antsift.tables.names import printable

logger = logging.getLogger("antsift")


class _Printer(logging.Handler):
    """Prints messages above the progress bar: warnings on standard error, the rest on output."""

    def emit(self, record: logging.LogRecord) -> None:
        warning = record.levelno >= logging.WARNING
        stream = sys.stderr if warning else sys.stdout
        text = f"{'Warning: ' if warning else ''}{printable(record.getMessage())}"
        encoding = stream.encoding or "utf-8"
        try:
            tqdm.write(text.encode(encoding, "backslashreplace").decode(encoding), file=stream)
            stream.flush()
        except OSError:
            pass  # A closed pipe is no reason to lose the run.


_PRINTER = _Printer()


def print_messages() -> None:
    """Send the package's log to the terminal. Kedro undoes this whenever it sets up logging."""
    logger.addHandler(_PRINTER)


def silence_kedro() -> None:
    """Drop Kedro's notices, and its default log where it found no `conf/logging.yml`."""
    warnings.filterwarnings("ignore", "Option '--pipeline' is deprecated")
    # Raised by any node that gathers the results of several namespaces.
    warnings.filterwarnings("ignore", r"One or more dataset names contain '\.'")
    if "KEDRO_LOGGING_CONFIG" not in os.environ and find_config_file("conf/logging") is None:
        packaged = packaged_conf() / "logging.yml"
        os.environ["KEDRO_LOGGING_CONFIG"] = str(packaged)
        configure_logging(yaml.safe_load(packaged.read_bytes()) | {"root": {"handlers": []}})
        logging.captureWarnings(False)
