"""Aligning a submission with its lab, so that a messy notebook scores as a tidy one does."""
