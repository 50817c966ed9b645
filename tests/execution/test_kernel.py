"""The worker's kernel behaves as one that Jupyter starts, despite our use of its private API."""

import nbclient
import pytest
from nbformat.v4 import new_code_cell
from support.courses import make_notebook
from support.workers import decode_png, get_error_name, get_printed_text, run_cell

from slrhelpers.execution.client import WorkerClient

CELL_SOURCES = [
    "print('a'); print('b', end='')\n1 + 1",
    "2 + 2;",
    "import sys\nprint('careful', file=sys.stderr)",
    "import pandas as pd\npd.DataFrame({f'column {n}': range(3) for n in range(25)})",
    "import matplotlib.pyplot as plt\nplt.plot([1, 2], [3, 5]);",
    "import seaborn as sns\nsns.set_theme()\nsns.histplot([1, 2, 2])\nplt.show()\nprint('after')",
    "from IPython.display import Markdown, clear_output\ndisplay(Markdown('*x*'), {'a': 1})",
    "print('gone')\nclear_output()\nprint('kept')",
    "print('gone')\nclear_output(wait=True)\nprint('kept')\nclear_output(wait=True)",
    "handle = display('old', display_id=True)\nhandle.update('new')",
    "import subprocess, time\nsubprocess.run(['echo', 'from a child'])\ntime.sleep(0.5)",
    "name = 'shell'\n!echo from the {name}",
    "!exit 3\n_exit_code",
    "%%bash\necho from bash",
    "%%capture\nprint('captured')",
    "import ipywidgets\nbox = ipywidgets.Output()\nwith box:\n    print('in')\nprint('out')",
    "ipywidgets.IntSlider(3)",
    "import asyncio\nawait asyncio.sleep(0, 'awaited')",
    "task = asyncio.create_task(asyncio.sleep(0, 'later'))",
    "await task",
    "open('script.py', 'w').write('value = 3')\n%run script.py\nvalue",
    "import logging\nlogging.basicConfig(level=logging.INFO)",
    "{}['key']",
    "if True print(1)",
    "input()",
    "%store name\ndel name\n%store -r name\nname",
    "%autosave 0",
    "len?",
    "import inspect\ndef double(x):\n    return 2 * x\ninspect.getsource(double)",
    "__name__, _, In[-2], len(In), sorted(Out)",
]


@pytest.fixture
def client(course_fixture):
    with WorkerClient(course_fixture.execution_config, {}) as client:
        yield client


def normalize_outputs(outputs):
    """Return what a reader sees, without ids, tracebacks or the chunking of streams."""
    normalized = []
    for output in outputs:
        kind = [output.get(key) for key in ("output_type", "name", "ename")]
        data = output.get("data", {})
        text_data = {key: value.strip() for key, value in data.items() if isinstance(value, str)}
        if "image/png" in data:  # the same pixels may be compressed differently
            text_data["image/png"] = hash(decode_png(data["image/png"]).tobytes())
        text = output.get("text", "").replace("\r\n", "\n")
        if text and normalized and normalized[-1]["kind"] == kind:
            text = normalized.pop()["text"] + text
        message = output.get("evalue", "").partition(" (")[0]  # a SyntaxError names its file
        normalized.append(
            {"kind": kind, "text": text, "message": message, "data": text_data, "types": set(data)}
        )
    return normalized


def test_outputs_equal_those_of_jupyter_kernel(client, monkeypatch, tmp_path):
    monkeypatch.setenv("IPYTHONDIR", str(tmp_path))
    for variable in ("MPLBACKEND", "PYTEST_CURRENT_TEST"):  # each changes what a kernel captures
        monkeypatch.delenv(variable, raising=False)
    notebook = make_notebook(*map(new_code_cell, CELL_SOURCES))
    nbclient.execute(notebook, cwd=str(tmp_path), timeout=60, allow_errors=True)
    for cell in notebook.cells:
        outputs = run_cell(client, cell.source)
        assert normalize_outputs(outputs) == normalize_outputs(cell.outputs), cell.source


def test_traceback_names_failing_line(client):
    (error,) = run_cell(client, "def divide():\n    return 1 / 0\ndivide()")
    assert "return 1 / 0" in "".join(error["traceback"])


def test_exit_does_not_end_worker(client):
    run_cell(client, "total = 1\nexit()\ntotal += 1")
    assert (
        get_printed_text(client, "import asyncio\nawait asyncio.sleep(0.2)\nprint(total)") == "2\n"
    )


@pytest.mark.parametrize(
    "source",
    [
        "import nest_asyncio2\nnest_asyncio2.apply()\nasyncio.run(asyncio.sleep(0))",
        "asyncio.get_running_loop().stop()",
    ],
)
def test_worker_survives_change_to_event_loop(client, source):
    assert get_error_name(client, f"import asyncio\n{source}") is None
    assert get_printed_text(client, "print(await asyncio.to_thread(abs, -1))") == "1\n"


def test_output_limit_keeps_stderr_and_error(client):
    source = "import sys\nprint('x' * 2_000_000)\nprint('failed', file=sys.stderr)\n1 / 0"
    outputs = run_cell(client, source)
    kinds = [output.get("name") or output["ename"] for output in outputs]
    assert kinds == ["stdout", "stderr", "ZeroDivisionError", "stdout"]
    assert "past the size limit" in outputs[-1]["text"]


@pytest.mark.parametrize("directory", ["/tmp/slr-figures/a", "/content/drive/a", "/home/ann-x/a"])
def test_foreign_directory_is_usable(client, directory):
    source = f"""
import glob, os, pathlib, shutil, pandas as pd
directory = {directory!r}
os.makedirs(directory, exist_ok=True)
pathlib.Path(directory).mkdir(parents=True, exist_ok=True)
pd.DataFrame({{"x": [7]}}).to_csv(f"{{directory}}/a.csv")
os.rename(f"{{directory}}/a.csv", f"{{directory}}/b.csv")
print(os.listdir(directory), pd.read_csv(glob.glob(f"{{directory}}/*.csv")[0]).x[0])
shutil.rmtree(directory)
print(os.path.exists(directory))
"""
    if not client.config.private_paths:
        pytest.skip("without a sandbox, this would create the real directory")
    assert get_printed_text(client, source) == "['b.csv'] 7\nFalse\n"


def test_foreign_path_is_writable_after_reset(client):
    run_cell(client, "%reset -f\nopen('/content/a.txt', 'w').write('7')")
    assert get_printed_text(client, "print(open('/content/a.txt').read())") == "7\n"


def test_missing_relative_parent_fails_in_mkdir(client):
    assert get_error_name(client, "import os; os.mkdir('absent/child')") == "FileNotFoundError"
