"""Converts each trace and judges the output. Usage: check_exports.py WBC_BINARY TRACE..."""

import json
import re
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from google.protobuf.json_format import ParseDict, ParseError
from harbor.utils.trajectory_validator import TrajectoryValidator
from opentelemetry.proto.collector.trace.v1.trace_service_pb2 import ExportTraceServiceRequest

ID_DIGITS = {"traceId": 32, "spanId": 16, "parentSpanId": 16}


def convert(wbc: str, trace: Path, *options: str) -> Any:
    command = [wbc, "convert", str(trace), "-o", "-", "--to", *options]
    return json.loads(subprocess.run(command, stdout=subprocess.PIPE, check=True).stdout)


def strings(value: Any, key: str = "") -> Iterator[tuple[str, str]]:
    """Every string in a JSON value, with the key that it stands under."""
    if isinstance(value, dict):
        for name, part in value.items():
            yield from strings(part, name)
    elif isinstance(value, list):
        for part in value:
            yield from strings(part, key)
    elif isinstance(value, str):
        yield key, value


def private_values(trace: Path) -> set[str]:
    """The trace's prompts, answers and addresses, and what the cases of its suite call private."""
    recorded = strings(json.loads(trace.read_bytes()))
    values = {text for key, text in recorded if text and key in ("userMessage", "finalContent", "tabUrl")}
    cases = trace.parent.parent / "cases.json"
    if cases.exists():
        values |= {text for key, text in strings(json.loads(cases.read_bytes())) if key == "private"}
    return values


def values_in(request: Any, values: set[str]) -> set[str]:
    return {value for _, text in strings(request) for value in values if value in text}


def otlp_problems(request: Any) -> Iterator[str]:
    try:
        ParseDict(request, ExportTraceServiceRequest())
    except ParseError as error:
        yield f"OTLP: {error}"
    # ParseDict reads ids as base64, so it accepts a wrong one.
    for key, text in strings(request):
        if key in ID_DIGITS and not re.fullmatch(f"[0-9a-f]{{{ID_DIGITS[key]}}}", text):
            yield f"OTLP: {key} {text!r} is not {ID_DIGITS[key]} hex digits"


def problems(wbc: str, trace: Path) -> Iterator[str]:
    validator = TrajectoryValidator()
    if not validator.validate(convert(wbc, trace, "atif")):
        yield f"ATIF: {'; '.join(validator.get_errors())}"

    bare, full = convert(wbc, trace, "otlp"), convert(wbc, trace, "otlp", "--include-content")
    yield from otlp_problems(bare)
    yield from otlp_problems(full)
    private = private_values(trace)
    for value in sorted(values_in(bare, private)):
        yield f"OTLP holds {value!r} without --include-content"
    if private and not values_in(full, private):
        yield "OTLP holds no content with --include-content"


def main() -> int:
    wbc, *traces = sys.argv[1:]
    found = [f"{trace}: {problem}" for trace in traces for problem in problems(wbc, Path(trace))]
    print(*found, f"exports: {len(traces)} traces, {len(found)} problems", sep="\n")
    return 1 if found or not traces else 0


if __name__ == "__main__":
    sys.exit(main())
