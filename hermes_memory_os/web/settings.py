from pydantic import Field

from hermes_memory_os.base.config import Section


class ConsoleSettings(Section):
    key = "console"

    port: int = Field(8900, ge=1, le=65535, description="Where `serve` listens, on 127.0.0.1. Read at start.")
    url: str = Field(
        "",
        pattern=r"^(https?://[\w.-]+(:\d+)?/?)?$",
        description="The address of your reverse proxy, such as `https://memory.example.org`. Sign-in links use it.",
    )

    @property
    def local_url(self) -> str:
        return f"http://127.0.0.1:{self.port}"
