"""Marking written answers on a page or in a spreadsheet. Formgrader shows the same marks."""

MARKING_DIRECTORY = "marking"  # In the course. It holds sheets, pages, exports and reports.
