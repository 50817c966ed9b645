"""Text similarity: orders answers for marking, and finds submissions that may be copies."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import combinations

import numpy as np
lazy from scipy.cluster.hierarchy import leaves_list, linkage
lazy from scipy.sparse import csr_array
lazy from scipy.spatial.distance import squareform

from slrhelpers.course.lab import Lab
from slrhelpers.gradebook.student_grade import StudentGrade

MAX_BATCH_SIZE = 4000  # Clustering needs memory in proportion to the square of the batch size.
MAX_WORD_LENGTH = 30
PHRASE_WORD_COUNT = 4
# A pair is reported if it shares MIN_SHARED_PHRASES rare phrases that make up half of the rare
# phrases of either student, or if it shares CONCLUSIVE_SHARED_PHRASES.
MIN_SHARED_PHRASES = 12
CONCLUSIVE_SHARED_PHRASES = 40
CODE_COMMENT = re.compile(r"(?:^|\s)#(.*)", re.MULTILINE)

Phrase = tuple[str, ...]


def _split_words(text: str) -> list[str]:
    """Split `text` into words. Every number becomes "0", as a copy may differ only in those."""
    return re.findall(r"\w+", re.sub(r"\d[\d.,]*", "0", text.casefold()))


def sort_by_similarity(texts: Sequence[str]) -> list[int]:
    """Return the indexes of `texts`, ordered so that texts that share rare words are adjacent."""
    return [
        start + index
        for start in range(0, len(texts), MAX_BATCH_SIZE)
        for index in _order_by_clustering(texts[start : start + MAX_BATCH_SIZE])
    ]


def _order_by_clustering(texts: Sequence[str]) -> list[int]:
    """Cluster `texts` by the cosine distance of their inverse-document-frequency vectors."""
    if len(texts) < 3:
        return list(range(len(texts)))
    # The empty word gives an empty text a vector of non-zero length.
    entries = [
        (text_index, word[:MAX_WORD_LENGTH])
        for text_index, text in enumerate(texts)
        for word in {*_split_words(text), ""}
    ]
    text_indexes = np.array([text_index for text_index, _ in entries])
    _, word_indexes, document_counts = np.unique(
        [word for _, word in entries], return_inverse=True, return_counts=True
    )
    weights = np.log((1 + len(texts)) / document_counts)[word_indexes]
    weights /= np.sqrt(np.bincount(text_indexes, weights**2))[text_indexes]
    vectors = csr_array((weights, (text_indexes, word_indexes)))
    distances = np.maximum(1 - (vectors @ vectors.T).toarray(), 0)
    return leaves_list(linkage(squareform(distances, checks=False), "average")).tolist()


def _extract_phrases(texts: Iterable[str]) -> set[Phrase]:
    return {
        tuple(words[start : start + PHRASE_WORD_COUNT])
        for words in map(_split_words, texts)
        for start in range(len(words) - PHRASE_WORD_COUNT + 1)
    }


def _iterate_student_prose(lab: Lab, grade: StudentGrade) -> Iterator[str]:
    """Yield each written answer, and the comments of each code answer."""
    if grade.result is None or not grade.marks:
        return
    for question in lab.questions:
        text = grade.result.answers[question.column].text
        yield text if question.is_written else " ".join(CODE_COMMENT.findall(text))


def find_similar_submissions(lab: Lab, grades: Sequence[StudentGrade]) -> dict[str, list[str]]:
    """Map each student to the others whose written answers and comments are nearly the same.

    Only phrases that are not in the lab and that few students use count, which also keeps the
    number of pairs proportional to the class size. Students who share a partner's work are skipped.
    """
    lab_phrases = _extract_phrases(
        " ".join(cell.source for cell in notebook.released.cells) for notebook in lab.notebooks
    )
    author_grades = [grade for grade in grades if not grade.partner_of]
    students_by_phrase: dict[Phrase, list[str]] = defaultdict(list)
    for grade in author_grades:
        for phrase in _extract_phrases(_iterate_student_prose(lab, grade)) - lab_phrases:
            students_by_phrase[phrase].append(grade.student)

    max_students_per_phrase = min(max(4, len(author_grades) // 50), 12)
    rare_phrase_counts: Counter[str] = Counter()
    shared_counts: Counter[tuple[str, str]] = Counter()
    for students in students_by_phrase.values():
        if len(students) <= max_students_per_phrase:
            rare_phrase_counts.update(students)
            shared_counts.update(combinations(students, 2))

    similar_students = defaultdict(list)
    candidate_pairs = (pair for pair, count in shared_counts.items() if count >= MIN_SHARED_PHRASES)
    for first, second in sorted(candidate_pairs):
        shared_count = shared_counts[first, second]
        shorter_count = min(rare_phrase_counts[first], rare_phrase_counts[second])
        if shared_count >= CONCLUSIVE_SHARED_PHRASES or 2 * shared_count >= shorter_count:
            similar_students[first].append(second)
            similar_students[second].append(first)
    return similar_students
