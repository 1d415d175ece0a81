"""What is wrong with a tool's argument, for a person who typed it into a form."""

from collections.abc import Mapping
from typing import Any

from hermes_memory_os.base.language import Words

_FIELDS = {
    "content": Words("The text", "内容"),
    "title": Words("The name", "名称"),
    "parent_uri": Words("The folder", "目录"),
    "priority": Words("The priority", "优先级"),
    "disclosure": Words('"Recall when"', "“回忆时机”"),
    "valid_until": Words("The end date", "有效期"),
    "keyword": Words("The keyword", "关键词"),
}
_MISTAKES = {  # by pydantic's type of error, with the values of its context
    "missing": Words("is missing", "不能为空"),
    "string_too_short": Words("is missing", "不能为空"),
    "string_too_long": Words("can have at most {max_length} characters", "最多 {max_length} 个字符"),
    "greater_than_equal": Words("must be at least {ge}", "不能小于 {ge}"),
    "less_than_equal": Words("must be at most {le}", "不能大于 {le}"),
    "int_parsing": Words("must be a whole number", "应是整数"),
    "int_from_float": Words("must be a whole number", "应是整数"),
    "value_error": Words("holds characters that cannot be used there", "含有不能用在这里的字符"),
}


def for_person(problem: Mapping[str, Any]) -> Words:
    field = _FIELDS.get(problem["loc"][0] if problem["loc"] else "", Words("An entry", "有一项"))
    mistake = _MISTAKES.get(problem["type"], Words("is not valid", "无效"))
    en, zh = (text.format_map(problem.get("ctx", {})) for text in mistake)
    return Words(f"{field.en} {en}. Nothing was changed.", f"{field.zh}{zh}。未做任何更改。")
