"""Code that runs in the student's process and converts their objects to JSON."""
