"""Whether the pass is on, and telling the owner so, once."""

from hermes_memory_os.base.language import Words
from hermes_memory_os.base.profile import data_folder, make_data_folder
from hermes_memory_os.capture.settings import CaptureSettings
from hermes_memory_os.evidence.settings import EvidenceSettings
from hermes_memory_os.kernel.core import Core

TOLD = "learning.told"


def is_on(core: Core) -> bool:
    settings = core.config.section(CaptureSettings)
    return settings.model_extraction and settings.mode != "off"


def reads_new_turns(core: Core) -> bool:
    return is_on(core) and core.config.section(EvidenceSettings).enabled


def news_for_the_owner(core: Core) -> Words | None:
    if (data_folder(core.home) / TOLD).exists() or not reads_new_turns(core):
        return None
    (make_data_folder(core.home) / TOLD).touch()
    settings = core.config.section(CaptureSettings)
    model = Words("the model that you talked to", "刚才对话所用的模型")
    if configured := "/".join(filter(None, [settings.provider, settings.model])):
        model = Words(configured, f" {configured} ")
    return Words(
        f"Memory learns by itself: after a conversation, {model.en} reads it once more, for at most "
        f"{settings.daily_tokens:,} tokens a day. /mem shows the cost, and /mem recent what was learned. To turn it "
        "off, set memory_os.capture.model_extraction to false.",
        f"记忆会自动学习：对话结束后，{model.zh}会再读一遍，每天最多用 {settings.daily_tokens:,} 个 token。"
        "/mem 显示用量，/mem recent 显示学到的内容。如要关闭，请把 memory_os.capture.model_extraction 设为 false。",
    )
