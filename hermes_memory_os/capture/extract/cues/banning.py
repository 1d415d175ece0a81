"""Forbidding a command or a site, which only the gate can enforce."""

from hermes_memory_os.capture.extract.cues.saving import PLEASE
from hermes_memory_os.capture.extract.sentence_analysis import pattern

# "Never run git push", "Please don't ever use sudo", "以后不要运行 rm -rf"
BAN = pattern(
    rf"""{PLEASE}(?:(?:remember|from~now~on|going~forward|in~(?:the~)?future|you(?:~are|'re)?|记住)[,:~]*(?:to~)?)?
    (?:(?:never(?:,?~ever,?)?|(?:don't|do~not)~ever|(?:must|may)~(?:not|never)|not~allowed~to
        |(?:don't|do~not)(?=.*~(?:again|any~?more)\b))~(?:again~)?
      | (?:(?:以后|今后|永远|千万|绝对|再也)[你都也]*(?:不要|别|不准|不许|不能|不得|禁止)
        |(?:不要|别)(?=再)|不准|不许|禁止|严禁)再?)
    (?:(?P<run>(?:run|execute)~|运行|执行|跑)|(?:use|call|visit|open|touch|access)~|使用|用|访问|打开|碰|动)
    (?:the~command~|命令)?~*(?P<subject>[^,;!?。\u4e00-\u9fff]+)(?![^,]*[?吗])"""
)
