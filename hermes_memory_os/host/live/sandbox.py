"""The settings and environment under which Hermes talks to a scripted model and to nothing else."""

import os
from pathlib import Path
from typing import Any

from hermes_memory_os.host.live.model import CONTEXT_LENGTH, MODEL

# No key or database URL of the user's gets through.
_INHERITED = ("PATH", "PYTHONPATH", "SYSTEMROOT", "COMSPEC", "TEMP", "TMP", "TMPDIR")


def offline_config(model_url: str) -> dict[str, Any]:
    return {
        "model": {
            "provider": "custom",
            "default": MODEL,
            "base_url": f"{model_url}/v1",
            "api_key": "none",
            "context_length": CONTEXT_LENGTH,
        },
        "security": {"tirith_enabled": False, "allow_lazy_installs": False},
        "model_catalog": {"enabled": False},
        "agent": {"environment_probe": False},  # which starts pip and Python to describe them to the model
        "memory_os": {
            "recall": {"timeout_seconds": 60},  # a slow machine is no fault of recall's
            "capture": {"model_extraction": False},  # its requests come at times that no script controls
        },
    }


def offline_environment(user_home: Path, hermes_home: Path, model_url: str) -> dict[str, str]:
    """Hermes looks up model metadata and updates on its own, so the scripted model is also a proxy that refuses."""
    proxies = {
        name: model_url for scheme in ("http", "https") for name in (f"{scheme}_proxy", f"{scheme.upper()}_PROXY")
    }
    return {
        **{name: os.environ[name] for name in _INHERITED if name in os.environ},
        **proxies,
        **dict.fromkeys(("no_proxy", "NO_PROXY"), "127.0.0.1,localhost"),
        **dict.fromkeys(("HOME", "USERPROFILE"), str(user_home)),
        "HERMES_HOME": str(hermes_home),
        "PYTHONUTF8": "1",
    }
