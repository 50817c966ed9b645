"""The code that runs in a worker process, next to the student's code."""
