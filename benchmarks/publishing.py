"""`slr site` and `slr quiz`, timed as whole commands in a new course."""

import tempfile
from collections.abc import Iterator
from pathlib import Path

from benchmarks.timing import BenchmarkResult, measure_command
from slrhelpers import simulate

QUIZ_OPTIONS = {
    "20 minutes, 4 versions": "--lessons 3-5",
    "60 minutes, 26 versions": "--minutes 60 --versions 26",
    "20 minutes, Moodle pools of 10": "--lessons 1-6 --versions 10 --format moodle",
    "20 minutes, Canvas pools of 10": "--lessons 1-6 --versions 10 --format canvas",
    "own data, 300 rows": "--data rows-300.csv --formula y~x",
    "own data, 30,000 rows": "--data rows-30000.csv --formula y~x",
}


def run_benchmarks() -> Iterator[BenchmarkResult]:
    with tempfile.TemporaryDirectory() as directory:
        root = Path(directory)
        measure_command("slr init .", root)
        yield BenchmarkResult(
            "`slr release`", "every lab", measure_command("slr release", root).seconds
        )
        seconds = measure_command("slr site", root).seconds
        largest_mb = max(path.stat().st_size for path in root.glob("site/**/*.html")) / 1e6
        yield BenchmarkResult(
            "`slr site`", "every lab", seconds, note=f"largest page {largest_mb:.2f} MB"
        )
        for row_count in (300, 30_000):
            simulate("ideal", row_count).to_csv(root / f"rows-{row_count}.csv", index=False)
        for index, (size, options) in enumerate(QUIZ_OPTIONS.items()):
            yield BenchmarkResult(
                "`slr quiz`", size, measure_command(f"slr quiz q{index} {options}", root).seconds
            )
