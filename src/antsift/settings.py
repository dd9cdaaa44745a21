"""Kedro's settings for this project."""

import os

from antsift.runtime.configuration import LOADER_OPTIONS, ConfigLoader, Context
from antsift.runtime.session import Session
from antsift.runtime.terminal import silence_kedro
from antsift.runtime.workers import WorkerHooks

os.environ["KEDRO_DISABLE_TELEMETRY"] = "true"
DISABLE_HOOKS_FOR_PLUGINS = ("kedro-telemetry", "kedro_telemetry")

HOOKS = (WorkerHooks(),)
SESSION_CLASS = Session
CONTEXT_CLASS = Context
CONFIG_LOADER_CLASS = ConfigLoader
CONFIG_LOADER_ARGS = LOADER_OPTIONS

silence_kedro()
