"""Where each kind of file is in the site. The paths are relative to the site's root."""

import re
from dataclasses import dataclass
from urllib.parse import quote

from slrhelpers.errors import UserError

HOME_PATH = "index.html"
GLOSSARY_PATH = "glossary.html"
SEARCH_PATH = "search.html"
REVIEW_PATH = "practice/index.html"
_GITHUB_REPOSITORY = re.compile(
    r"(?:(?:https://)?github\.com/)?([A-Za-z\d-]+/[\w.-]+?)(?:\.git|/)?(?:@([\w./-]+))?", re.ASCII
)


def get_lesson_path(name: str) -> str:
    return f"lessons/{name}.html"


def get_lab_path(name: str) -> str:
    return f"labs/{name}.html"


def get_notebook_path(name: str) -> str:
    return f"notebooks/{name}.ipynb"


def get_slides_path(name: str) -> str:
    return f"slides/{name}.slides.html"


def get_solutions_path(name: str) -> str:
    return f"solutions/{name}.html"


def get_practice_path(name: str) -> str:
    return f"practice/{name}.html"


@dataclass(frozen=True)
class GitHubRepository:
    """A public repository that has the site at its root."""

    name: str
    branch: str

    @classmethod
    def parse(cls, text: str) -> GitHubRepository:
        """Parse OWNER/REPO or OWNER/REPO@BRANCH. The default branch is main."""
        match = _GITHUB_REPOSITORY.fullmatch(text.strip())
        if match is None:
            raise UserError(f"--github must be OWNER/REPO or OWNER/REPO@BRANCH; got '{text}'.")
        return cls(match[1], match[2] or "main")

    def get_colab_url(self, document_name: str) -> str:
        path = quote(get_notebook_path(document_name))
        return f"https://colab.research.google.com/github/{self.name}/blob/{self.branch}/{path}"
