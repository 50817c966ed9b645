"""The only code that reads or writes gradebook.db, and the computation of each student's grade."""
