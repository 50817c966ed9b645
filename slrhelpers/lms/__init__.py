"""Collecting submissions from a learning management system (LMS), and exporting scores to it."""
