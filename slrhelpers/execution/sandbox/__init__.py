"""The sandbox backends, the code that they share, and the self-test that each must pass."""
