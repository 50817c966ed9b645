"""Code that validates the untrusted JSON from the student's process."""
