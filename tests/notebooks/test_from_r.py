import re

import matplotlib.pyplot as plt
from support.lessons import LESSON_NAMES, PYTHON_BLOCK, ROOT

PAGE = (ROOT / "docs" / "from-r.md").read_text(encoding="utf-8")


def test_every_python_call_on_the_page_runs():
    names = {}
    exec(PYTHON_BLOCK.search(PAGE)[1], names)
    rows = [line.split("|") for line in PAGE.splitlines() if line.startswith("| `")]
    calls = [call for row in rows for call in re.findall(r"`([^`]+)`", row[2] + row[3])]
    assert len(calls) > 40
    for call in calls:
        eval(call, names)
        plt.close("all")


def test_every_lesson_is_linked():
    assert re.findall(r"\(\.\./notebooks/(.+?)\.ipynb\)", PAGE) == LESSON_NAMES
