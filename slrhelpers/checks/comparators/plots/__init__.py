"""Compare a plot with the data. `rule.py` states what every kind of plot must satisfy."""
