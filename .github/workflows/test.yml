name: test

on: [push, pull_request]

permissions:
  contents: read

jobs:
  test:
    runs-on: ubuntu-latest # it has Chrome, for the browser tests
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v7
      - uses: actions/setup-python@v7
        with:
          python-version-file: .python-version
      - run: make test

  # The only place where the sandbox-exec profile meets a Mac. These tests fail if it refuses.
  macos:
    runs-on: macos-latest
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v7
      - uses: actions/setup-python@v7
        with:
          python-version-file: .python-version
      - run: make .venv/installed
      - run: .venv/bin/pytest -m "not slow" tests/execution/test_{sandbox,self_test}.py tests/grading/test_guards.py
      - run: make demo
