"""Pages and tables that show grades: feedback, the class report, status and score exports."""
