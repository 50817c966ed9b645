"""Runs students' cells in sandboxed worker processes.

In the grader's process, a `client.WorkerClient` gets a worker from the `launcher`, exchanges
`protocol` messages with it, and enforces the `limits` through the `watchdog`. On Linux each worker
is forked from the `fork_server`, which has already imported the libraries. The worker enters a
`sandbox` and then runs the code in `worker`. Nothing in this package imports nbgrader.
"""
