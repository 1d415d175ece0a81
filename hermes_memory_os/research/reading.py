"""Parses pages in a process of its own, where one that crashes or stalls the parser costs Hermes nothing."""

import json
import os
import subprocess
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from hermes_memory_os.base.errors import MemoryOSError
from hermes_memory_os.base.installation import is_managed, join, python_path
from hermes_memory_os.research.fetching import Download, is_pdf
from hermes_memory_os.research.web import PageText

_START_SECONDS = 60.0
_IDLE_SECONDS = 120.0


class ParserProcess:
    """One page at a time. The process starts on demand, and ends when it is idle or its parent has gone."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._process: subprocess.Popen[bytes] | None = None
        self._idle: threading.Timer | None = None

    def warm_up(self) -> None:
        """Loading the parsers takes about as long as a search, so the two overlap."""
        with suppress(MemoryOSError), self._running():
            pass

    def read(self, download: Download, seconds: float) -> PageText:
        content_type = "application/pdf" if is_pdf(download.body) else download.content_type.replace("/pdf", "/html")
        request = json.dumps([len(download.body), content_type]).encode() + b"\n" + download.body
        with self._running() as process:
            if answer := self._exchange(process, request, seconds):
                return PageText(download.url, *json.loads(answer))
        raise MemoryOSError(
            "unreadable",
            "The page is damaged, locked, or too slow to parse.",
            "页面已损坏、已加密，或解析耗时过长。",
        )

    def close(self) -> None:
        with self._lock:
            self._stop()

    @contextmanager
    def _running(self) -> Iterator["subprocess.Popen[bytes]"]:
        with self._lock:
            if self._idle:
                self._idle.cancel()
            process = self._process if self._process and self._process.poll() is None else self._start()
            try:
                yield process
            finally:
                self._idle = threading.Timer(_IDLE_SECONDS, self.close)
                self._idle.daemon = True
                self._idle.start()

    def _start(self) -> "subprocess.Popen[bytes]":
        self._stop()
        # By its path, since no other process can import a plugin folder. With -P, no file nearby can pass for a module.
        command, pipe = [sys.executable, "-P", str(Path(__file__).with_name("parsing.py"))], subprocess.PIPE
        environment = os.environ | {"PYTHONPATH": python_path()}
        with suppress(OSError):
            process = subprocess.Popen(command, stdin=pipe, stdout=pipe, stderr=subprocess.DEVNULL, env=environment)
            self._process = process
            if self._exchange(process, b"", _START_SECONDS):
                return process
        by_hand = join("env", f"PYTHONPATH={python_path()}", *command) if is_managed() else join(*command)
        raise MemoryOSError(
            "parser_failed",
            f"The page parser did not start. To see why, run: {by_hand}",
            f"页面解析程序未能启动。查看原因请运行：{by_hand}",
        )

    def _exchange(self, process: "subprocess.Popen[bytes]", request: bytes, seconds: float) -> bytes:
        """The answer, or nothing from a process that is then gone."""
        assert process.stdin and process.stdout
        watchdog = threading.Timer(seconds, process.kill)
        watchdog.daemon = True
        watchdog.start()
        answer = b""
        with suppress(OSError):
            process.stdin.write(request)
            process.stdin.flush()
            answer = process.stdout.readline()
        watchdog.cancel()
        if answer.endswith(b"\n"):
            return answer
        self._stop()
        return b""

    def _stop(self) -> None:
        if process := self._process:
            self._process = None
            with suppress(OSError), process:
                process.kill()


READER = ParserProcess()
