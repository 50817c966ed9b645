"""The question bank, and its renderers for paper, Moodle and Canvas.

A template in `bank/` turns a context and a random generator into a `Question`. The site's practice
pages and `slr quiz` both draw their variants through `variants.py`.
"""
