"""Affetto recognises emotion in music."""

import os

# Set here because Kedro's and MLflow's telemetry read these as soon as they are imported.
os.environ.setdefault("KEDRO_DISABLE_TELEMETRY", "true")
os.environ.setdefault("MLFLOW_DISABLE_TELEMETRY", "true")
