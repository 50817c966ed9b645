"""Similarity among simulated students, who write from a shared vocabulary."""

import random
from itertools import groupby

from support.courses import make_plain_lab
from support.marking import run_slr

from slrhelpers.gradebook.results import Answer, Result
from slrhelpers.gradebook.student_grade import StudentGrade
from slrhelpers.marking.similarity import find_similar_submissions, sort_by_similarity

WORDS = [first + last for first in "bcdfghjklm" for last in ("an", "en", "in", "on", "un", "ar")]
TAUGHT_PHRASE = "For each extra unit of the predictor we expect the response to rise by the slope"


def generate_prose(generator, word_count=30):
    return " ".join(generator.choices(WORDS, k=word_count))


def make_student_grade(lab, student, text):
    answers = {
        question.column: Answer(
            digest="",
            max_points=question.points,
            text=text if question.is_written else "",
            has_image=False,
            auto_score=0,
            verdict=[],
            findings=[],
        )
        for question in lab.questions
    }
    return StudentGrade(student, "graded", result=Result(None, answers), marks={"words": None})


def test_texts_on_one_topic_are_adjacent():
    generator = random.Random(3)
    topic_words = [generator.sample(WORDS, 12) for _ in range(6)]
    topics = generator.choices(range(6), k=120)
    texts = [
        " ".join(generator.sample(topic_words[topic], 10) + generator.sample(WORDS, 2))
        for topic in topics
    ]
    order = sort_by_similarity(texts)
    assert sorted(order) == list(range(120))
    run_count = len(list(groupby(topics[index] for index in order)))
    assert run_count < 12  # A random order has about 100 runs.


def test_texts_without_words_are_sorted():
    assert sorted(sort_by_similarity(["", "", "?"])) == [0, 1, 2]


def test_only_copies_are_reported_in_large_class(course_fixture):
    lab = course_fixture.write_source(make_plain_lab()).lab
    generator = random.Random(4)
    texts = {
        f"s{number}": f"{TAUGHT_PHRASE}, on average. {generate_prose(generator)} 4.{number}"
        for number in range(600)
    }
    texts["edited"] = texts["s1"].replace(texts["s1"].split()[30], "changed", 1).upper() + "9"
    lab_text = " ".join(cell.source for cell in lab.notebooks[0].released.cells)
    texts |= {"quotes-1": lab_text, "quotes-2": lab_text, "a": "No idea.", "b": "No idea."}
    grades = [make_student_grade(lab, student, text) for student, text in texts.items()]
    assert find_similar_submissions(lab, grades) == {"s1": ["edited"], "edited": ["s1"]}


def test_copied_comments_are_reported_until_students_are_partners(course_fixture):
    source = f"total = 20  # {generate_prose(random.Random(5))}"
    course_fixture.write_source(make_plain_lab())
    for student in ("ann", "bo"):
        course_fixture.submit(student, course_fixture.make_correct_submission(total_answer=source))
    course_fixture.grade()
    output = " ".join(run_slr(course_fixture, "grade", "sums").split())
    assert "nearly the same as that of ann" in output
    run_slr(course_fixture, "adjust", "sums", "ann", "--partner", "bo", "--reason", "A pair")
    assert "nearly" not in run_slr(course_fixture, "grade", "sums")
