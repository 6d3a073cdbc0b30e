#!/usr/bin/env python3
"""Fills corpus/<target> from the traces and workflow files in the given folders."""

import hashlib
import json
import sys
from pathlib import Path

CORPUS = Path(__file__).parent / "corpus"


def save(target, text):
    data = text.encode(errors="replace")
    (CORPUS / target).mkdir(parents=True, exist_ok=True)
    (CORPUS / target / hashlib.sha1(data).hexdigest()).write_bytes(data)


def compact(value):
    return json.dumps(value, separators=(",", ":"))


def seed_trace(trace):
    for run in trace.get("runs") or [trace]:
        # Screenshots and model turns are most of a trace's bytes, and would take most of the mutations.
        run["events"] = [event for event in run.get("events") or [] if event.get("kind") == "tool"]
        for event in run["events"]:
            result = (event.get("data") or {}).get("result")
            if isinstance(result, dict) and isinstance(result.get("pageContent"), str):
                save("tree", result["pageContent"][:4000])
                save("tree", compact(result)[:1000])
    save("trace", compact(trace))


for path in (path for folder in sys.argv[1:] for path in Path(folder).rglob("*.json")):
    try:
        document = json.loads(path.read_bytes())
    except ValueError:
        continue
    schema = str(document.get("schema")) if isinstance(document, dict) else ""
    if schema.startswith("webbrain-trace/"):
        seed_trace(document)
    elif schema.startswith("webbrain-workflow/"):
        save("workflow", compact(document))
