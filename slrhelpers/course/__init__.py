"""The course model: its directories, its configuration, its labs and their questions."""
