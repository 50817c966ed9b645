from pathlib import Path

import pytest
from bs4 import BeautifulSoup
from hypothesis import given, settings
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from slrhelpers.authoring.links import rewrite_links

BASE_DIRECTORY = Path("/course/notebooks")
URLS = {BASE_DIRECTORY / "here.ipynb": "new.html", BASE_DIRECTORY / "a b (2).ipynb": "c d.html"}
LINK_FORMS = [
    "[w]({})",
    '[w]({} "a title")',
    "[*w* [1]](<{}>)",
    "[`w`]( ./{} )",
    "[two\nw](../notebooks/{}#Top)",
    '<a class="x" href="{}">w</a>',
    "<A HREF='{}'>w</A>",
    "[w][label{n}]\n\n[Label{n}]: {}\n\n",
    "[w{n}]\n\n[w{n}]: <{}> 'a title'\n\n",
]
EXPECTED_URLS = {
    "here.ipynb": "new.html",
    "a%20b%20(2).ipynb": "c%20d.html",
    "gone.ipynb": None,
    "../source/lab/lab.ipynb": None,
}
SEPARATORS = [
    "",
    "`[x](gone.ipynb)`",
    "$E[Y](x)$",
    "$5 or",
    "\n\n```\n[x](y)\n```\n\n",
    "[0]",
    "\\[",
]
link_strategy = st.tuples(*map(st.sampled_from, (LINK_FORMS, list(EXPECTED_URLS), SEPARATORS)))


@settings(derandomize=True, deadline=None)
@given(st.lists(link_strategy, max_size=4))
def test_link_is_rewritten_or_becomes_text_and_keeps_its_words(links):
    text = " ".join(
        f"{form.format(to, n=n)} {separator}" for n, (form, to, separator) in enumerate(links)
    )
    before, after = (
        BeautifulSoup(MarkdownIt().render(source), "html.parser")
        for source in (text, rewrite_links(text, BASE_DIRECTORY, URLS, {}))
    )
    urls = [link["href"].removesuffix("#Top") for link in after.select("[href]")]
    assert [link for link in urls if link != "x"] == [
        EXPECTED_URLS[t] for _, t, _ in links if EXPECTED_URLS[t]
    ]
    assert after.get_text().split() == before.get_text().split()


@pytest.mark.parametrize(
    "text",
    ["[w](https://example.org/a_(b))", "[w](#Top)", "![w](attachment:a.png)", "[w](mailto:a)"],
)
def test_non_file_link_is_unchanged(text):
    assert rewrite_links(text, BASE_DIRECTORY, {}, {}) == text


def test_only_published_image_is_embedded(tmp_path):
    image_path = tmp_path / "a.png"
    image_path.write_bytes(b"PNG")
    text = "![one](./img/a.png) ![two](../source/key.png) [![three](img/a.png)](gone.ipynb)"
    assert rewrite_links(text, BASE_DIRECTORY, {}, {"img/a.png": image_path}) == (
        "![one](data:image/png;base64,UE5H) two ![three](data:image/png;base64,UE5H)"
    )
