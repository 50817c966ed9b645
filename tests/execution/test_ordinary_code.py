"""Code that uses processes and threads gives the same result in the sandbox as outside it."""

import pytest
from support.workers import (
    BACKENDS,
    get_printed_text,
    make_backend_config,
    requires_landlock,
    run_cell,
)

from slrhelpers.execution.client import WorkerClient
from slrhelpers.execution.launcher import Launcher

pytestmark = requires_landlock

SETUP_SOURCE = """
import concurrent.futures as futures, multiprocessing as mp, os, subprocess, numpy as np
def square(x):
    return x * x
"""
SHARED_VALUE_SOURCE = """
total = mp.Value("i")
def add():
    for _ in range(2000):
        with total.get_lock():
            total.value += 1
processes = [mp.Process(target=add) for _ in range(3)]
for process in processes:
    process.start()
for process in processes:
    process.join()
print(total.value)
"""
TIMEOUT_SOURCE = """
try:
    subprocess.run(["sleep", "30"], timeout=0.01)
except subprocess.TimeoutExpired:
    print("stopped")
"""
EXPECTED_TEXT_BY_SOURCE = {
    "with mp.Pool() as pool: print(pool.map(square, [2, 3]))": "[4, 9]",
    "with mp.get_context('spawn').Pool(2) as pool: print(pool.map(abs, [-2, 3]))": "[2, 3]",
    "with futures.ProcessPoolExecutor() as pool: print(*pool.map(square, [2, 3]))": "4 9",
    "with futures.ThreadPoolExecutor() as pool: print(*pool.map(square, [2, 3]))": "4 9",
    "p = mp.Process(target=print, args=['from a child']); p.start(); p.join()": "from a child",
    "import getpass; print(getpass.getuser())": "student",
    "q = mp.Queue(); mp.Process(target=q.put, args=[7]).start(); print(q.get())": "7",
    "p = subprocess.Popen(['sleep', '30']); p.terminate(); print(p.wait())": "-15",
    SHARED_VALUE_SOURCE: "6000",
    TIMEOUT_SOURCE: "stopped",
}
SCIKIT_LEARN_SOURCE = """
from sklearn import cluster, ensemble, linear_model, model_selection, neighbors
import joblib, psutil
X = np.arange(30.0).reshape(-1, 1)
y = 2 * X[:, 0]
def count_clusters(k):
    return len(set(cluster.KMeans(k).fit(X).labels_))
with mp.Pool(1) as pool:
    print(pool.map(count_clusters, [2]), count_clusters(3))
print(model_selection.cross_val_score(linear_model.LinearRegression(), X, y, n_jobs=-1).round(6))
print(neighbors.KNeighborsRegressor().fit(X, y).predict([[10]]))
print(ensemble.RandomForestRegressor(5, n_jobs=2).fit(X, y).score(X, y) > 0.9)
print(joblib.Parallel(n_jobs=2)(joblib.delayed(square)(n) for n in (2, 3)))
print(psutil.Process().memory_info().rss > 0)
"""
POLARS_SOURCE = """
import polars as pl
pl.DataFrame({"g": [0, 1] * 50_000, "x": range(100_000)}).write_csv("mine.csv")
print(*pl.scan_csv("mine.csv").group_by("g").agg(pl.mean("x")).sort("g").collect()["x"])
"""
FORGED_SIGNAL_SOURCE = """
import gc
from slrhelpers.execution.protocol import Channel, SendSignal
channel = next(each for each in gc.get_objects() if type(each) is Channel)
channel.send(SendSignal({pid}, 9))
print("sent")
"""


@pytest.fixture(scope="module")
def oldest_landlock_config(make_course_fixture, tmp_path_factory):
    site_directory = tmp_path_factory.mktemp("site")
    patch = "import landlockpy._syscall\nlandlockpy._syscall.abi_version = lambda: 1"
    (site_directory / "sitecustomize.py").write_text(patch)
    course = make_course_fixture()
    with pytest.MonkeyPatch.context() as monkeypatch:
        monkeypatch.setenv("PYTHONPATH", str(site_directory))
        course.launcher = Launcher()
    with course.launcher:
        yield make_backend_config(course, "Landlock")


def run_child_process_examples(config):
    with WorkerClient(config, {}) as client:
        run_cell(client, SETUP_SOURCE)
        return {
            source: get_printed_text(client, source).strip() for source in EXPECTED_TEXT_BY_SOURCE
        }


@pytest.mark.parametrize("backend", BACKENDS)
def test_pools_and_child_processes_work(course_fixture, backend):
    config = make_backend_config(course_fixture, backend)
    assert run_child_process_examples(config) == EXPECTED_TEXT_BY_SOURCE


def test_pools_and_child_processes_work_on_oldest_landlock(oldest_landlock_config):
    assert run_child_process_examples(oldest_landlock_config) == EXPECTED_TEXT_BY_SOURCE


def test_classmate_cannot_be_signalled_on_oldest_landlock(oldest_landlock_config):
    with (
        WorkerClient(oldest_landlock_config, {}) as classmate,
        WorkerClient(oldest_landlock_config, {}) as client,
    ):
        pid = get_printed_text(classmate, "import os; print(os.getpid())").strip()
        assert "not permitted" in get_printed_text(client, f"import os; os.kill({pid}, 9)")
        assert get_printed_text(client, FORGED_SIGNAL_SOURCE.format(pid=pid)) == "sent\n"
        assert get_printed_text(classmate, "print(os.getpid())").strip() == pid


@pytest.mark.parametrize("backend", BACKENDS)
def test_scikit_learn_works_with_and_without_n_jobs(course_fixture, backend):
    with WorkerClient(make_backend_config(course_fixture, backend), {}) as client:
        lines = get_printed_text(client, SETUP_SOURCE + SCIKIT_LEARN_SOURCE).splitlines()
    assert lines == ["[2] 3", "[1. 1. 1. 1. 1.]", "[20.]", "True", "[4, 9]", "True"]


@pytest.mark.parametrize("backend", BACKENDS)
def test_polars_works_after_fork(course_fixture, backend):
    with WorkerClient(make_backend_config(course_fixture, backend), {}) as client:
        assert get_printed_text(client, POLARS_SOURCE) == "49999.0 50000.0\n"


def test_optional_libraries_are_not_preloaded(course_fixture):
    source = "import sys; print('sklearn' in sys.modules, 'plotnine' in sys.modules)"
    with WorkerClient(course_fixture.execution_config, {}) as client:
        assert get_printed_text(client, source) == "False False\n"
