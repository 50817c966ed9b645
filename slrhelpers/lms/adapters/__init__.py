"""One module per source of submissions. No code outside this package tests which LMS is in use."""
