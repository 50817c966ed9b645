"""Settings for nbgrader, Formgrader and `slr`."""

from pathlib import Path

from slrhelpers.grading.plugins import configure

c = get_config()
root = Path(__file__).resolve().parent

c.CourseDirectory.course_id = "regression"
c.CourseDirectory.root = str(root)
c.CourseDirectory.ignore = [".ipynb_checkpoints", "*.pyc", "__pycache__", "feedback", "result.json"]

# Assignment List exchanges labs through this directory. On a hub, name one that students can reach.
c.Exchange.root = str(root / "exchange")
c.Exchange.cache = str(root / "exchange" / "cache")
c.Exchange.assignment_dir = str(root / "fetched")

# Makes nbgrader's commands, and Formgrader's buttons, do what `slr` does.
configure(c)

# The address of the published site. Feedback pages link to its lessons and practice pages.
# c.Site.url = "https://example.edu/stats101/"

# The limits on a student's notebook, with their defaults.
# c.Grader.cell_seconds = 30
# c.Grader.notebook_seconds = 300
# c.Grader.memory_mb = 2048
# c.Grader.output_mb = 1
# c.Grader.notebook_mb = 50
# c.Grader.processes = 64
# c.Grader.disk_mb = 500
# c.Grader.files = 10_000

# Modules that students import and that you choose not to install. Their imports then fail.
# c.Grader.without = ["plotly"]

# Without the sandbox, students' code can read and change all that you can.
# c.Grader.sandbox = False
