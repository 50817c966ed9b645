"""Finds and repairs each submission, runs it in the sandbox, and records its scores."""
