from tests.capture.conftest import configure, core, facts, mem, talk

__all__ = ["configure", "core", "facts", "mem", "talk"]
