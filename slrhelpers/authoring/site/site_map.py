"""Which pages a publication's site has, and the links between them."""

from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from pathlib import Path
from urllib.parse import quote, unquote

from slrhelpers.authoring.links import UrlsByPath, make_urls_relative
from slrhelpers.authoring.publication import Document, Publication
from slrhelpers.authoring.site import paths
from slrhelpers.authoring.site.pages import Link, Navigation, get_plain_title
from slrhelpers.errors import UserError
from slrhelpers.quizzes.bank import TEMPLATES
from slrhelpers.quizzes.template import Template


class SiteMap:
    """The site of `publication`, with worked answers for `solved_labs`.

    With `repository`, each notebook also gets a link that opens it in Colab.
    """

    def __init__(
        self,
        publication: Publication,
        solved_labs: Collection[str] = (),
        repository: paths.GitHubRepository | None = None,
    ) -> None:
        self.publication = publication
        self.repository = repository
        self.lessons = publication.lessons
        labs = publication.lab_notebooks
        self.notebooks = [*self.lessons, *labs]
        _validate_unique_names(self.notebooks)
        self.solved_notebooks = [lab for lab in labs if lab.lab and lab.lab.name in solved_labs]
        published_names = [lab.name for lab in publication.labs]
        self.held_back_labs = [
            name for name in publication.course.list_labs() if name not in published_names
        ]
        self.page_paths = {
            **{lesson.path: paths.get_lesson_path(lesson.name) for lesson in self.lessons},
            **{lab.path: paths.get_lab_path(lab.name) for lab in labs},
            **{guide.path: f"{guide.name}.html" for guide in publication.guides},
        }
        self.attachments = list(self._iter_attachments())
        self.navigation = self._build_navigation()

    def _iter_attachments(self) -> Iterator[tuple[Path, str, Path]]:
        """Yield each file that a text names: its link target, its path in the site, its source."""
        for document in self.notebooks:
            cells = document.notebook.cells
            markdown = unquote(
                "\n".join(cell.source for cell in cells if cell.cell_type == "markdown")
            )
            for name, source in document.files.items():
                if source.name in markdown:
                    yield document.path.parent / name, f"files/{document.name}/{name}", source

    def _build_navigation(self) -> Navigation:
        header = [Link("Plan", f"{paths.HOME_PATH}#the-plan")]
        if any(map(self.list_templates, self.lessons)):
            header.append(Link("Practice", paths.REVIEW_PATH))
        header += [
            Link("Glossary", paths.GLOSSARY_PATH),
            Link("Set-up", "students.html"),
            Link("Helpers", "helpers.html"),
            Link("Search", paths.SEARCH_PATH),
        ]
        return Navigation([self.get_link(lesson) for lesson in self.lessons], header)

    def get_urls(self, page_path: str) -> UrlsByPath:
        """Return the URL of each file of the course, relative to the page at `page_path`."""
        course = self.publication.course
        held_back_paths = [
            course.get_release_directory(name) / source.name
            for name in self.held_back_labs
            for source in course.get_source_directory(name).glob("*.ipynb")
        ]
        attachment_paths = {target: path for target, path, _ in self.attachments}
        return make_urls_relative(
            page_path, dict.fromkeys(held_back_paths) | self.page_paths | attachment_paths
        )

    def get_link(self, document: Document) -> Link:
        return Link(get_plain_title(document), quote(self.page_paths[document.path]))

    def list_notebook_links(self, document: Document) -> list[Link]:
        if document not in self.notebooks:
            return []
        links = [Link("Download the notebook", quote(paths.get_notebook_path(document.name)))]
        if self.repository:
            links.insert(0, Link("Open in Colab", self.repository.get_colab_url(document.name)))
        return links

    def list_templates(self, document: Document) -> list[Template]:
        if document not in self.lessons:
            return []
        return [template for template in TEMPLATES.values() if template.lesson == document.name]

    def get_practice_link(self, document: Document) -> Link | None:
        templates = self.list_templates(document)
        if not templates:
            return None
        return Link(
            f"Practice {templates[0].lesson_number}", quote(paths.get_practice_path(document.name))
        )

    def list_actions(self, document: Document) -> list[Link]:
        """Return the links that head the page of `document`, and follow it in the plan."""
        actions = self.list_notebook_links(document)
        if document in self.lessons:
            actions.append(Link("Slides", quote(paths.get_slides_path(document.name))))
        if practice_link := self.get_practice_link(document):
            actions.append(practice_link)
        if document in self.solved_notebooks:
            actions.append(Link("Worked answers", quote(paths.get_solutions_path(document.name))))
        return actions


def _validate_unique_names(documents: Sequence[Document]) -> None:
    for name, count in Counter(document.name.lower() for document in documents).items():
        if count > 1:
            raise UserError(f"Two lessons or labs would both be {name}.ipynb. Rename one.")
