"""A temporary course, served by `slr lab` on loopback."""

import json
import os
import re
import subprocess
import time
from dataclasses import dataclass
from pathlib import Path

import pytest
from playwright.sync_api import expect
from support.courses import run_command

from slrhelpers.course.files import write_atomically

TIMEOUT_MS = 120_000
SETTINGS = {
    "apputils-extension/notification": {"fetchNews": "false"},
    "notebook-extension/tracker": {"windowingMode": "none"},  # every cell is on the page
}


@dataclass
class Server:
    course: Path
    address: str


def wait_for_server(server, jupyter_directory):
    """Return the content of the file that Jupyter writes once it is listening."""
    while server.poll() is None:
        for path in jupyter_directory.glob("jpserver-*.json"):
            if path.stat().st_size:
                return json.loads(path.read_bytes())
        time.sleep(0.2)
    pytest.fail(f"slr lab exited with {server.returncode}")


@pytest.fixture(scope="session")
def jupyterlab(browser, tmp_path_factory):
    course, jupyter_directory = (
        tmp_path_factory.mktemp("course"),
        tmp_path_factory.mktemp("jupyter"),
    )
    run_command("slr", "init", ".", cwd=course)
    run_command("slr", "release", "ae-14", cwd=course)
    for plugin, values in SETTINGS.items():
        path = jupyter_directory / f"lab/user-settings/@jupyterlab/{plugin}.jupyterlab-settings"
        write_atomically(path, json.dumps(values))
    jupyter_environment = {
        f"JUPYTER_{kind}_DIR": str(jupyter_directory) for kind in ("CONFIG", "DATA", "RUNTIME")
    }
    options = [
        "--no-browser",
        "--allow-root",
        "--ip=127.0.0.1",
        "--port=0",
        # JupyterLab would ask its makers' servers for news, updates and extensions.
        "--LabApp.news_url=None",
        "--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate",
        "--LabApp.extension_manager=readonly",
    ]
    with subprocess.Popen(
        ["slr", "lab", "--", *options], cwd=course, env=os.environ | jupyter_environment
    ) as server:
        try:
            server_info = wait_for_server(server, jupyter_directory)
            yield Server(course, f"{server_info['url']}{{}}?token={server_info['token']}")
        finally:
            server.terminate()


@pytest.fixture
def page(browser):
    expect.set_options(timeout=TIMEOUT_MS)
    with browser.new_context(viewport={"width": 1300, "height": 900}) as context:
        context.set_default_timeout(TIMEOUT_MS)
        context.route(re.compile(r"^https?://(?!127\.0\.0\.1:)"), lambda route: route.abort())
        yield context.new_page()
