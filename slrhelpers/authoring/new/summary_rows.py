"""Find the rows whose numbers summarize other rows, such as a total below a table.

A label is not sufficient, since a group may be called "Average". A match is not sufficient either,
since a real row may lie at the mean. A row is a summary when its numbers match a statistic of the
other rows and its label, position or size also distinguishes it from them.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from slrhelpers.datasets.reading import TextTable, is_number

MAX_FOOTER_ROWS = 10
MIN_ROWS_FOR_CERTAIN_TOTAL = 5  # A sum of fewer rows could match by chance.
MIN_ROWS_FOR_NEAR_TOTAL, NEAR_TOTAL_TOLERANCE = 10, 0.2

TOTAL_WORDS = r"(sub)?total(s|e|es|t)?|totaal|(ins)?gesamt|overall|all"
# Each statistic's function, and the words that label it.
STATISTICS: dict[str, tuple[Callable[[np.ndarray], float], str]] = {
    "sum": (np.sum, rf"{TOTAL_WORDS}|sums?|summe"),
    "mean": (np.mean, rf"{TOTAL_WORDS}|means?|averages?|avg"),
    "median": (np.median, r"medians?"),
    "standard deviation": (lambda values: values.std(ddof=1), r"s\.?d|st\.? ?dev|std|deviation"),
    "population standard deviation": (np.std, r"s\.?d|st\.? ?devp?|std|deviation"),
    "variance": (lambda values: values.var(ddof=1), r"var|variance"),
    "standard error": (lambda values: values.std(ddof=1) / len(values) ** 0.5, r"sem?|error"),
    "minimum": (np.min, r"min|minimum|lowest"),
    "maximum": (np.max, r"max|maximum|highest"),
    "range": (np.ptp, r"range"),
    "count": (len, r"n|count"),
}
LABEL_PATTERNS = {
    name: re.compile(rf"\b({words})\b", re.IGNORECASE) for name, (_, words) in STATISTICS.items()
}
ANY_LABEL = re.compile("|".join(p.pattern for p in LABEL_PATTERNS.values()), re.IGNORECASE)


@dataclass(frozen=True)
class _Candidate:
    """A number in a possible summary row, and the numbers in its column that it may summarize."""

    value: float
    other_values: np.ndarray


class SummaryFinder:
    """Finds the summary rows of `table`, from the numbers in the columns `column_names`."""

    def __init__(self, table: TextTable, column_names: Sequence[str]) -> None:
        self.numbers = _parse_numbers(table, list(column_names))
        self.labels = _find_labels(table)
        self.first_cells = next(iter(table.columns.values()))
        self.indexes = np.flatnonzero(~np.isnan(self.numbers).all(axis=1)).tolist()
        # An empty row above, or an empty first cell, sets a row apart only if that is unusual.
        follows_empty_row = np.diff(table.sheet_rows, prepend=table.sheet_rows[0]) > 1
        is_unnamed = np.array([not cell for cell in self.first_cells])
        self.is_set_apart = np.zeros(len(self.numbers), dtype=bool)
        for mask in (follows_empty_row, is_unnamed):
            if mask.mean() < 1 / 3:
                self.is_set_apart |= mask

    def find_summaries(self) -> dict[int, str]:
        """Return the name of the statistic in each summary row, by row index."""
        subtotals = self._find_subtotals()
        other_indexes = [index for index in self.indexes if index not in subtotals]
        summaries = subtotals | self._find_outer_summaries(other_indexes)
        if not subtotals:
            return summaries
        # Subtotals count only as a complete set, in which every data row has one below it.
        data_indexes = [index for index in self.indexes if index not in summaries]
        is_complete = len(subtotals) > 1 and max(data_indexes, default=0) <= max(subtotals)
        is_group_name = self._get_labels(subtotals) & self._get_labels(data_indexes)
        if is_complete and not is_group_name:
            return summaries
        return self._find_outer_summaries(self.indexes)

    def find_suspects(self, summaries: Collection[int]) -> list[list[int]]:
        """Return the rows that resemble a total or a mean, but are not among `summaries`.

        Rows with the same label form one list. The lists most likely to be totals come first.
        """
        indexes = [index for index in self.indexes if index not in summaries]
        near_totals = self._find_near_totals(indexes)
        last_summary = max(summaries, default=0)
        suspects: defaultdict[object, list[int]] = defaultdict(list)
        for index in indexes:
            labels = self._get_labels([index])
            if index in near_totals:
                suspects[index].append(index)
            elif _has_label(labels, "sum") or _has_label(labels, "mean"):
                suspects[labels].append(index)
            elif indexes[0] < last_summary < index:
                suspects["below a summary"].append(index)

        def rank_suspects(group: list[int]) -> tuple[bool, bool, int]:
            says_total = any("total" in label.lower() for label in self._get_labels(group))
            return group[0] in near_totals, says_total, -len(group)

        return sorted(suspects.values(), key=rank_suspects, reverse=True)

    def _get_labels(self, indexes: Collection[int]) -> frozenset[str]:
        return frozenset(label for index in indexes for label in self.labels.get(index, ()))

    def _find_near_totals(self, indexes: list[int]) -> set[int]:
        """Return the `indexes` at which a number is close to the sum of the rest of its column."""
        if len(indexes) < MIN_ROWS_FOR_NEAR_TOTAL:
            return set()
        numbers = self.numbers[indexes]
        other_sums = np.nansum(numbers, axis=0) - numbers
        is_near = np.abs(numbers - other_sums) < NEAR_TOTAL_TOLERANCE * other_sums
        is_non_negative = ~(numbers < 0).any(axis=0)
        return set(np.array(indexes)[(is_near & is_non_negative).any(axis=1)].tolist())

    def _find_subtotals(self) -> dict[int, str]:
        subtotals, start = {}, 0
        for index in self.indexes:
            if index in self.labels or self.is_set_apart[index]:
                candidates = _pair_with_columns(self.numbers[index], self.numbers[start:index])
                if statistic := _match_labelled(self.labels.get(index, {"sum"}), candidates):
                    subtotals[index], start = statistic, index + 1
        return subtotals

    def _find_outer_summaries(self, indexes: list[int]) -> dict[int, str]:
        """Return the summaries of all `indexes`: a block at the end, or else the first row."""
        label_counts = Counter(label for index in indexes for label in self.labels.get(index, ()))

        def match_row(index: int, data_indexes: list[int], is_set_apart: bool) -> str:
            # A label that several rows share is the name of a group.
            labels = {label for label in self.labels.get(index, ()) if label_counts[label] == 1}
            candidates = _pair_with_columns(self.numbers[index], self.numbers[data_indexes])
            has_unique_name = self.first_cells.count(self.first_cells[index]) == 1
            return _match_labelled(labels, candidates) or _match_unlabelled(
                candidates, is_set_apart, has_unique_name
            )

        for data_count in range(max(len(indexes) - MAX_FOOTER_ROWS, 2), len(indexes)):
            data_indexes, footer_indexes = indexes[:data_count], indexes[data_count:]
            first_index = footer_indexes[0]
            first_statistic = match_row(first_index, data_indexes, self.is_set_apart[first_index])
            if not first_statistic:
                continue
            statistics = {index: match_row(index, data_indexes, True) for index in footer_indexes}
            # Rows of any kind may follow a total that chance could not have produced.
            is_certain_total = (
                first_statistic == "sum"
                and _has_label(self.labels.get(first_index, ()), "sum")
                and data_count >= MIN_ROWS_FOR_CERTAIN_TOTAL
            )
            if is_certain_total or all(statistics.values()):
                return {index: statistic for index, statistic in statistics.items() if statistic}
        if indexes and (statistic := match_row(indexes[0], indexes[1:], False)):
            return {indexes[0]: statistic}
        return {}


def _parse_numbers(table: TextTable, column_names: list[str]) -> np.ndarray:
    """Return the columns `column_names`, with NaN for each word, such as the label of a total."""
    numeric_cells = {
        name: [cell if is_number(cell) else "" for cell in table.columns[name]]
        for name in column_names
    }
    frame = replace(table, columns=table.columns | numeric_cells).to_frame()
    return frame[column_names].apply(pd.to_numeric).to_numpy(dtype=float)


def _find_labels(table: TextTable) -> dict[int, set[str]]:
    """Return the cells that name a statistic, by row index."""
    labels = defaultdict(set)
    for cells in table.columns.values():
        distinct_cells = set(cells)
        if len(distinct_cells) == 1:  # It describes the whole table, such as "Total fertility".
            continue
        column_labels = set(filter(ANY_LABEL.search, distinct_cells))
        for index, cell in enumerate(cells):
            if cell in column_labels:
                labels[index].add(cell)
    return dict(labels)


def _has_label(labels: Collection[str], statistic: str) -> bool:
    return any(map(LABEL_PATTERNS[statistic].search, labels))


def _pair_with_columns(row: np.ndarray, other_rows: np.ndarray) -> list[_Candidate]:
    """Return a candidate for each number in `row`, or [] if a column has nothing to summarize."""
    candidates = [
        _Candidate(value, column[~np.isnan(column)])
        for value, column in zip(row, other_rows.T, strict=True)
        if not np.isnan(value)
    ]
    if all(len(each.other_values) > 1 and each.other_values.any() for each in candidates):
        return candidates
    return []


def _match_labelled(labels: Collection[str], candidates: list[_Candidate]) -> str:
    """Return the statistics that `labels` name, if every candidate equals one. Otherwise ""."""
    statistics = [statistic for statistic in STATISTICS if _has_label(labels, statistic)]
    matched_statistics = []
    for candidate in candidates:
        matches = [name for name in statistics if _matches(candidate, name, len(candidates))]
        if not matches:
            return ""
        matched_statistics.append(matches[0])
    return " and ".join(dict.fromkeys(matched_statistics))


def _match_unlabelled(
    candidates: list[_Candidate], is_set_apart: bool, has_unique_name: bool
) -> str:
    """Return the statistic of a row that is set apart or has numbers unlike any data, or ""."""
    if not candidates:
        return ""
    for statistic in ("sum", "mean", "standard deviation"):
        if all(_matches(candidate, statistic, len(candidates)) for candidate in candidates):
            return statistic if is_set_apart or _is_unlike_data(candidates, has_unique_name) else ""
    return ""


def _is_unlike_data(candidates: list[_Candidate], has_unique_name: bool) -> bool:
    is_largest = all(
        each.value > np.abs(each.other_values).max() and (each.other_values > 0).sum() > 2
        for each in candidates
    )
    if len(candidates) == 1:
        return is_largest and has_unique_name
    has_more_decimals = any(
        _count_decimals(each.value) > max(map(_count_decimals, each.other_values))
        for each in candidates
    )
    return is_largest or has_more_decimals


def _matches(candidate: _Candidate, statistic: str, candidate_count: int) -> bool:
    """Return whether `candidate` is `statistic`, rounded. A row's only integer must be exact."""
    decimals = _count_decimals(candidate.value)
    tolerance = 10.0**-decimals / 2 if decimals or candidate_count > 1 else 0
    compute_statistic, _ = STATISTICS[statistic]
    difference = abs(compute_statistic(candidate.other_values) - candidate.value)
    return difference <= tolerance + 1e-9 * abs(candidate.value)


def _count_decimals(value: float) -> int:
    return len(np.format_float_positional(value, 10, trim="-").partition(".")[2])
