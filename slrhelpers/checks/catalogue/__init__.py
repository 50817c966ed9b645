"""The definition of each check, by topic. The `check` module exports them all."""
