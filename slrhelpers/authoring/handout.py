"""One zip for students: the lessons, the released labs, and the package that they need."""

from pathlib import Path

from slrhelpers.authoring.links import make_urls_relative
from slrhelpers.authoring.publication import (
    LESSONS_DIRECTORY,
    Document,
    Publication,
    list_lesson_files,
    serialize_notebook,
)
from slrhelpers.course.files import write_zip
from slrhelpers.course.resources import (
    build_installable_package,
    get_required_libraries,
    list_student_package_files,
)

README_PATH = Path(__file__).with_name("handout.md")


def write_handout(publication: Publication, output_path: Path) -> None:
    """Write `publication` as a zip file, with each link pointed at its place in the zip."""
    course, labs = publication.course, publication.labs
    lesson_files = list_lesson_files(course, publication.lessons)
    files = {f"{LESSONS_DIRECTORY}/{name}": path for name, path in lesson_files.items()}
    urls = {path: name for name, path in files.items()}
    for lab in labs:
        files |= {f"release/{lab.name}/{name}": path for name, path in lab.files.items()}
        for name in [*lab.files, *(f"{notebook.name}.ipynb" for notebook in lab.notebooks)]:
            urls[course.get_release_directory(lab.name) / name] = f"release/{lab.name}/{name}"
    urls |= {guide.path: f"docs/{guide.path.name}" for guide in publication.guides}

    def serialize_document(document: Document) -> bytes:
        url = urls[document.path]
        notebook = document.rewrite_links(make_urls_relative(url, urls))
        if url.endswith(".md"):
            return notebook.cells[0].source.encode()
        return serialize_notebook(notebook)

    documents = [*publication.lessons, *publication.lab_notebooks, *publication.guides]
    package = build_installable_package(
        list_student_package_files(), ["jupyterlab", *get_required_libraries(files).values()]
    )
    members: dict[str, bytes | Path] = {
        "README.md": README_PATH,
        **files,
        **{urls[document.path]: serialize_document(document) for document in documents},
        **{f"package/{name}": data for name, data in package.items()},
    }
    write_zip(output_path, {f"regression/{name}": data for name, data in members.items()})
