"""deep_research against pages on loopback: how well fetching overlaps, and whether the preview holds the answer.

Each host is a server of this program on an address of its own in 127.0.0.0/8, which needs Linux.
"""

import argparse
import json
import random
import statistics
import sys
import tempfile
import time
from collections import defaultdict
from contextlib import ExitStack, closing
from html import escape
from pathlib import Path

import httpx

from hermes_memory_os import Scope, dispatch
from hermes_memory_os.kernel.core import Core
from hermes_memory_os.research.preview import PREVIEW_CHARS
from hermes_memory_os.research.reading import READER
from hermes_memory_os.research.web import Network, Web

sys.path.insert(0, str(Path(__file__).resolve().parent.parent))
from tests.rig.web import OwnServers, Site, SiteWeb, html

HOSTS = 12


def ask(core, question):
    return dispatch.run_tool(core, "deep_research", {"query": question, "mode": "classic"}, Scope.owner())


def overlap(core, sites, rounds):
    def slowly(request):
        time.sleep(1)
        request.answer(html("Kettles", f"The kettle of {request.server.url} has a warranty."), "text/html")

    urls = sites[0].listed = [site.serve("/slow", slowly, listed=False) for site in sites]
    ratios = []
    for _ in range(rounds):
        with httpx.Client(trust_env=False) as client:
            start = time.perf_counter()
            for url in urls:
                client.get(url).raise_for_status()
            serial = time.perf_counter() - start
        READER.close()  # a person's first question also waits for the parser to start
        start = time.perf_counter()
        result = ask(core, "Which kettle has a warranty?")
        whole = time.perf_counter() - start
        assert result["classic_smart_search"]["source_health"]["with_content"] == HOSTS, result
        ratios.append(whole / serial)
        print(f"serial downloads {serial:.2f} s, whole run {whole:.2f} s, ratio {ratios[-1]:.3f}")
    print(f"median ratio {statistics.median(ratios):.3f}")


def answers(core, sites, folder, count, seed):
    """The search finds the right page among eleven others, in random order, so this measures reading and ranking."""
    sentences, groups = {}, defaultdict(lambda: defaultdict(list))
    for record in _records(folder / "corpus.jsonl"):
        title, _, sentences[record["id"]] = record["text"].partition("：")
        groups[record["scope"]][record["id"].split("/")[0]].append((title, sentences[record["id"]]))
    chance = random.Random(seed)
    questions = chance.sample(_records(folder / "queries.jsonl"), count)

    for layout, per_page in (("one passage a page", 1), ("four passages a page", 4)):
        found = unranked = characters = 0
        for question in questions:
            group = dict(groups[question["scope"]])
            chosen = [group.pop(question["relevant"][0].split("/")[0])]
            chosen += chance.sample(list(group.values()), min(HOSTS * per_page - 1, len(group)))
            chance.shuffle(chosen)
            urls, everything = [], ""
            for place, site in enumerate(sites):
                passages = chosen[place::HOSTS]
                texts = ["".join(sentence for _, sentence in passage) for passage in passages]
                page = html(escape("、".join(passage[0][0] for passage in passages)), *map(escape, texts))
                urls.append(site.page("/page", page, listed=False))
                everything += "".join(texts)
            sites[0].listed = urls
            wanted = [_bare(sentences[key]) for key in question["relevant"]]
            preview = _bare(ask(core, question["text"])["evidence_preview"])
            found += all(sentence in preview for sentence in wanted)
            unranked += all(sentence in _bare(everything[:PREVIEW_CHARS]) for sentence in wanted)
            characters += len(everything)
        print(
            f"{layout} ({characters // count} characters a question): labelled sentence in the preview for "
            f"{found}/{count} ({found / count:.1%}); in the first {PREVIEW_CHARS} characters for {unranked / count:.1%}"
        )


def _records(path):
    with path.open(encoding="utf-8") as lines:
        return [json.loads(line) for line in lines]


def _bare(text):
    return "".join(text.replace("\n> ", "").split())


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, nargs="?", help="a folder that holds cmrc2018/")
    parser.add_argument("--rounds", type=int, default=5)
    parser.add_argument("--questions", type=int, default=200)
    parser.add_argument("--seed", type=int, default=0)
    arguments = parser.parse_args()
    with ExitStack() as stack:
        sites = [stack.enter_context(Site(f"127.0.0.{number + 1}")) for number in range(HOSTS)]
        core = stack.enter_context(closing(Core(Path(stack.enter_context(tempfile.TemporaryDirectory())))))
        core.provide(Web, SiteWeb(sites[0]))
        core.provide(Network, OwnServers(*sites))
        if arguments.rounds:
            overlap(core, sites, arguments.rounds)
        if arguments.data:
            answers(core, sites, arguments.data / "cmrc2018", arguments.questions, arguments.seed)


if __name__ == "__main__":
    main()
