"""Runs a function over many students in threads, which mostly wait for worker processes."""

from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from itertools import islice

PENDING_RESULTS_PER_THREAD = 2  # bounds the memory that unconsumed results take


def map_students[T](
    function: Callable[[str], T], student_ids: Sequence[str], thread_count: int
) -> Iterator[tuple[str, T]]:
    """Yield each of `student_ids` with its result, in the order in which they finish."""
    unsubmitted_ids = iter(student_ids)
    student_ids_by_future: dict[Future[T], str] = {}
    pool = ThreadPoolExecutor(thread_count)
    try:
        while True:
            free_count = PENDING_RESULTS_PER_THREAD * thread_count - len(student_ids_by_future)
            for student_id in islice(unsubmitted_ids, free_count):
                student_ids_by_future[pool.submit(function, student_id)] = student_id
            if not student_ids_by_future:
                return
            for future in wait(student_ids_by_future, return_when=FIRST_COMPLETED).done:
                yield student_ids_by_future.pop(future), future.result()
    finally:
        pool.shutdown(wait=False, cancel_futures=True)
