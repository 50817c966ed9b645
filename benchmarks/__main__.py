"""Run every benchmark, or those named, and print Markdown tables: python -m benchmarks [NAME...]"""

import sys
from importlib import import_module

SUITES = (
    "helpers", "checks", "figures", "publishing", "marking", "commands", "shortcuts", "grading",
)  # fmt: skip


def format_duration(seconds: float) -> str:
    return f"{seconds:.3g} s" if seconds >= 1 else f"{seconds * 1000:.3g} ms"


if unknown := set(sys.argv[1:]) - set(SUITES):
    sys.exit(f"There is no benchmark {unknown.pop()}. Choose from: {', '.join(SUITES)}.")
for suite in sys.argv[1:] or SUITES:
    print(f"\n## {suite}\n\n| Task | Size | Time | Peer | Peer ÷ ours | Note |\n{'|---' * 6}|")
    for row in import_module(f"benchmarks.{suite}").run_benchmarks():
        peer, ratio = row.peer or "", ""
        if row.peer_seconds:
            peer += f", {format_duration(row.peer_seconds)}"
            ratio = f"{row.peer_seconds / row.seconds:.3g}"
        cells = (row.task, row.size, format_duration(row.seconds), peer, ratio, row.note)
        print(f"| {' | '.join(cells)} |", flush=True)
