from pathlib import Path
from typing import Annotated, Literal, Self

from pydantic import BaseModel, ConfigDict, Field, StringConstraints, field_validator, model_validator

from hermes_memory_os.base.config import ANY_CASE, Section, unknown_key

# An account or a room: "<platform>:<id>".
_ADDRESS = r"[a-z0-9][a-z0-9_.-]*:\S.*"
Address = Annotated[str, StringConstraints(strip_whitespace=True, pattern=f"^{_ADDRESS}$")]
StandIn = Annotated[str, StringConstraints(strip_whitespace=True, pattern=f"^(owner|{_ADDRESS})?$")]


class Role(BaseModel):
    """Tool names, which may hold `*`. `deny` wins."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    allow: tuple[str, ...] = ("*",)
    deny: tuple[str, ...] = ()


PRESETS = {
    "member": Role(),
    # A list of what is allowed, so that a tool that is installed later starts out closed.
    "restricted": Role(
        allow=(
            *("memory", "memory_graph_*", "session_search", "todo", "clarify", "cronjob", "delegate_task"),
            *("web_search", "web_extract", "deep_research*", "vision_analyze", "image_generate", "text_to_speech"),
            *("read_file", "skills_list", "skill_view", "tool_search", "tool_describe", "tool_call"),
        )
    ),
}


class PeopleSettings(Section):
    key = "people"

    mode: Annotated[Literal["solo", "team"], ANY_CASE] = Field(
        "solo", description="`solo` lasts only until someone other than the owner writes. `setup` sets it."
    )
    own_rooms: tuple[Address, ...] = Field(
        (), description="Rooms, as `telegram:-100123`, in which the owner's messages use the owner's own memory."
    )
    default_role: str = Field(
        "restricted", description="The role of anyone but the owner who has none of their own. `member` has a shell."
    )
    role_of: dict[Address, str] = Field({}, description="`<account>: <role>`, such as `telegram:41002: restricted`.")
    roles: dict[str, Role] = Field(
        {}, description="`<role>: {allow: [...], deny: [...]}`, with tool names that may hold `*`."
    )
    open_commands: tuple[str, ...] = Field(
        (), description="More slash commands that everyone may use with any arguments, such as a plugin's `weather`."
    )
    open_folders: tuple[Path, ...] = Field(
        (), description="Folders, such as `~/Family`, that people without a shell may open with the file tools."
    )
    reviews_write_skills: bool = Field(
        False, description="Whether the owner's background review may change skills in team mode. Everyone sees them."
    )
    api_server: StandIn = Field(
        "", description="Whose memory the API server uses in team mode: `owner`, an account, or empty for none."
    )
    kanban: StandIn = Field("", description="The same for kanban workers.")
    provider_serves: Annotated[Literal["owner", "everyone"], ANY_CASE] = Field(
        "owner", description="Whom Hermes' own `memory.provider` serves. Most providers keep one store for all."
    )

    @field_validator("open_commands")
    @classmethod
    def _however_spelled(cls, names: tuple[str, ...]) -> tuple[str, ...]:
        return tuple(name.strip().removeprefix("/").lower().replace("_", "-") for name in names)

    @field_validator("open_folders")
    @classmethod
    def _from_the_root(cls, folders: tuple[Path, ...]) -> tuple[Path, ...]:
        for folder in folders:
            if not folder.is_absolute() and folder.parts[:1] != ("~",):
                raise ValueError(f"{str(folder)!r} is not a full path, such as /srv/family or ~/Family")
        return tuple(folder.expanduser() for folder in folders)

    @field_validator("role_of")
    @classmethod
    def _as_messages_name_them(cls, roles: dict[str, str]) -> dict[str, str]:
        return {name.lower() if name.startswith("email:") else name: role for name, role in roles.items()}

    @model_validator(mode="after")
    def _roles_exist(self) -> Self:
        known = PRESETS | self.roles
        for name in (self.default_role, *self.role_of.values()):
            if name not in known:
                raise ValueError(f"the role {name!r} {unknown_key(name, known)}; there are {', '.join(known)}")
        return self

    def role(self, name: str) -> Role:
        return (PRESETS | self.roles)[name]
