"""The Gradescope autograder, and the bundle that installs it."""
