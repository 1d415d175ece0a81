from pydantic import Field

from hermes_memory_os.base.config import Section


class UpkeepSettings(Section):
    key = "upkeep"

    undo_days: int = Field(
        180, ge=1, le=36500, description="A change can be undone for this many days. Facts and their versions stay."
    )
    undo_changes: int = Field(10_000, ge=1, description="The most changes that one namespace keeps for `undo`.")
    daily_backup: bool = Field(
        True, description="Keep one backup that is renewed daily. On PostgreSQL it is what `hermes backup` captures."
    )
