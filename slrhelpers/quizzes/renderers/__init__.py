"""The formats of a quiz. Each renderer returns the content of its files, by file name."""
