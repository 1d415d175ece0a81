"""The question, pages and plans that the research tests share, and readers for a run's folder."""

import hashlib
import json
from pathlib import Path

from tests.rig.web import html

QUESTION = "How long is the warranty of the Kestrel X200 kettle?"
ANSWER = "The Kestrel X200 kettle has a warranty of 18 months from the day of purchase."
KEY = "sk-" + "a1B2c3D4" * 4


def stock_pages(site):
    return [
        site.page("/review", html("Kettles compared", "The Kestrel boils a litre in three minutes and pours cleanly.")),
        site.page("/warranty", html("Kestrel support", "Descale it every month with citric acid.", ANSWER)),
    ]


def plan(*lines):
    return "async def plan(sdk):\n" + "".join(f"    {line}\n" for line in lines)


def searching_plan(query):
    return plan(
        f"hits = await sdk.search_web({query!r}, limit=10)",
        "pages = await sdk.extract_pages([hit['url'] for hit in sdk.dedupe(hits)])",
        "return sdk.evidence_pack(sorted(pages, key=lambda page: -sdk.authority_score(page)), 'warranty')",
    )


def judged(claim, quote, verdict="supported"):
    return json.dumps({"claims": [{"id": 1, "claim": claim, "verdict": verdict, "source": 1, "quote": quote}]})


def saved(result):
    """Each file of the run, by its name."""
    folder = Path(result["run_dir"])
    return {path.relative_to(folder).as_posix(): path.read_text() for path in folder.rglob("*") if path.is_file()}


def checked_items(result):
    """The evidence, after checking each item against its saved page as a sceptical reader would."""
    files = saved(result)
    items = json.loads(files["evidence.json"])["items"]
    for item in items:
        page = files[item["page"]]
        assert item["content_hash"] == "sha256:" + hashlib.sha256(page.encode()).hexdigest()
        assert item["quote"] and item["quote"] in page and item["quote"] in files["evidence.md"]
        assert all(page.startswith(passage["quote"], passage["start"]) for passage in item["passages"])
        assert item["url"].startswith("http") and item["fetched_at"].endswith("+00:00")
    return items


def failures(result):
    return {failure.get("url") or failure["query"]: failure["error_type"] for failure in result["failures"]}
