"""Small exports in the formats of other programs. All of their content is invented."""

import json
import zipfile

MARCH = 1_772_438_400  # 2026-03-02 08:00 UTC


def gpt(role, *parts, content_type="text", name=None, **more):
    content = {"content_type": content_type, "parts": list(parts)}
    return {"author": {"role": role, "name": name}, "create_time": MARCH + 0.5, "content": content, **more}


def chatgpt(*messages, name="c1", abandoned=(), **more):
    """One conversation. The `abandoned` messages are a later branch from its root, which is not the one shown."""
    mapping = {"root": {"id": "root", "message": None, "parent": None}}
    for prefix, branch in (("m", messages), ("x", abandoned)):
        for place, message in enumerate(branch):
            mapping[f"{prefix}{place}"] = {"message": message, "parent": f"{prefix}{place - 1}" if place else "root"}
    return {
        "title": None,
        "create_time": MARCH,
        "mapping": mapping,
        "current_node": f"m{len(messages) - 1}",
        "id": name,
    } | more


def claude(uuid, sender, *blocks, minute=0, **more):
    content = [{"type": "text", "text": block} if isinstance(block, str) else block for block in blocks]
    joined = " ".join(block.get("text") or block.get("thinking") or "" for block in content)
    time = f"2026-03-02T08:{minute:02}:00.000000Z"
    return {"uuid": uuid, "sender": sender, "text": joined, "content": content, "created_at": time, **more}


def telegram(number, name, account, text, **more):
    time = {"date": "2026-03-02T16:00:00", "date_unixtime": str(MARCH)}
    return {"id": number, "type": "message", **time, "from": name, "from_id": f"user{account}", "text": text, **more}


def zipped(path, files):
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content if isinstance(content, str) else json.dumps(content))
    return path
