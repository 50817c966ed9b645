"""Each student is graded once, and few results wait to be stored."""

from slrhelpers.grading.parallel import PENDING_RESULTS_PER_THREAD, map_students

STUDENT_IDS = [f"student-{index}" for index in range(20)]
THREAD_COUNT = 3


def test_each_student_is_yielded_once_with_their_result():
    results = list(map_students(str.upper, STUDENT_IDS, THREAD_COUNT))
    assert sorted(results) == sorted((each, each.upper()) for each in STUDENT_IDS)


def test_threads_do_not_run_far_ahead_of_the_consumer():
    started_ids = []
    results = map_students(started_ids.append, STUDENT_IDS, THREAD_COUNT)
    for consumed_count, _ in enumerate(results):
        assert len(started_ids) <= consumed_count + PENDING_RESULTS_PER_THREAD * THREAD_COUNT
    assert sorted(started_ids) == sorted(STUDENT_IDS)
