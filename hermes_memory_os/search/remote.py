"""JSON over HTTP to a server that the user configured, with failures that name the setting to check."""

import threading
from collections.abc import Mapping
from functools import partial
from typing import Any
from urllib.parse import urlsplit

from hermes_memory_os.base.errors import MemoryOSError
from hermes_memory_os.base.language import Words, untranslated
from hermes_memory_os.search import rate_limits
from hermes_memory_os.text.quoting import clip, one_line
from hermes_memory_os.text.secrets import MASK, mask_secrets

_LOOPBACK = ("localhost", "127.0.0.1", "::1")


class RemoteError(MemoryOSError):
    status = 0  # of the HTTP answer; 0 if there was none
    said = ""  # the start of that answer's body, masked

    @property
    def about_content(self) -> bool:
        """The server would refuse the same content again. Only a harmless request shows if it takes any other."""
        return self.status in (400, 413, 422)


class Remote:
    def __init__(self, url: str, api_key: str, *, code: str, setting: str) -> None:
        self._url, self._key, self._code, self._setting = url.strip().rstrip("/"), api_key.strip(), code, setting
        try:
            parts = urlsplit(self._url)
            valid = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
        except ValueError:
            valid = False
        if not valid:
            raise MemoryOSError(
                "bad_config",
                f"{setting}.url must be a URL that starts with http:// or https://. Correct it in config.yaml.",
                f"{setting}.url 应是以 http:// 或 https:// 开头的 URL。请在 config.yaml 中修正。",
            )
        self.address = parts.netloc.rpartition("@")[2] + parts.path  # without a password
        self._is_local = parts.hostname in _LOOPBACK
        self._is_plain = self._is_local and parts.scheme == "http"
        self._client: Any = None
        self._opening = threading.Lock()

    def call(self, method: str, path: str, body: Mapping[str, Any] | None, seconds: float) -> Any:
        import httpx

        try:
            request = partial(self._open().request, method, self._url + path, json=body, timeout=seconds)
            response = rate_limits.send(request)
            if not response.is_success:
                said = response.text.replace(self._key, MASK) if self._key else response.text
                status, said = response.status_code, mask_secrets(said[:2000])
                raise self.failure(untranslated(f"HTTP {status}: {clip(one_line(said), 200)}"), status, said)
            return response.json() if response.content else None
        except (httpx.HTTPError, httpx.InvalidURL, UnicodeError, ImportError) as error:
            # Only the type, since the text of some quotes the headers.
            raise self.failure(untranslated(type(error).__name__)) from None
        except ValueError:
            raise self.failure(Words("its answer is not JSON", "返回的不是 JSON")) from None

    def failure(self, cause: Words, status: int = 0, said: str = "") -> RemoteError:
        error = RemoteError(
            self._code,
            f"The server at {self.address} failed ({cause.en}). Keyword search goes on; check the server and "
            f"{self._setting}.",
            f"{self.address} 上的服务出错（{cause.zh}）。关键词搜索不受影响；请检查该服务和 {self._setting}。",
        )
        error.status, error.said = status, said
        return error

    def close(self) -> None:
        with self._opening:
            client, self._client = self._client, None
        if client:
            client.close()

    def _open(self) -> Any:
        import httpx

        with self._opening:
            if self._client is None:
                self._client = httpx.Client(
                    headers={"Authorization": f"Bearer {self._key}"} if self._key else {},
                    trust_env=not self._is_local,  # a proxy cannot reach this machine's own servers
                    verify=not self._is_plain,  # there is no TLS, and loading certificates would delay the first turn
                )
            return self._client
