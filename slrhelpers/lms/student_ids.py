"""Assigning student ids. An id is assigned once for the course, and stored.

Two accounts get the same id only on evidence: the same identity in one source, or the same name
or login in two sources. Anything less gives a new id.
"""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Mapping
from itertools import count

from slrhelpers.course.course import Course
from slrhelpers.gradebook.database import edit_gradebook, open_gradebook
from slrhelpers.gradebook.student_identity import Identity, read_identities, write_identities
from slrhelpers.gradebook.submission_metadata import UNKNOWN_SOURCE, LmsAccount, read_account
from slrhelpers.lms.adapters.base import Attempt, SourceAdapter
from slrhelpers.lms.adapters.registry import ADAPTER_BY_NAME
from slrhelpers.lms.names import normalize_name_without_accents
from slrhelpers.lms.unpacking import sanitize_filename


class StudentIdRegistry:
    """The course's student ids, and the identities that each has in the sources."""

    def __init__(
        self, identities: Mapping[str, Iterable[Identity]], submitter_ids: Collection[str] = ()
    ) -> None:
        """`identities` has every existing id. `submitter_ids` are those with any submission."""
        self.identities: dict[str, set[Identity]] = {}
        self.created_ids: set[str] = set()
        self._submitter_ids = set(submitter_ids)
        self._ids_by_identity: dict[Identity, set[str]] = defaultdict(set)
        self._ids_by_folded_id: dict[str, set[str]] = defaultdict(set)
        self._ids_by_folded_name: dict[str, set[str]] = defaultdict(set)
        self._ids_by_unaccented_name: dict[str, set[str]] = defaultdict(set)
        for student_id, student_identities in identities.items():
            self._add(student_id, student_identities)

    def _add(self, student_id: str, identities: Iterable[Identity]) -> None:
        self.identities.setdefault(student_id, set()).update(identities)
        self._ids_by_folded_id[student_id.casefold()].add(student_id)
        for identity in self.identities[student_id]:
            self._ids_by_identity[identity].add(student_id)
        for name in self._get_names(student_id):
            self._ids_by_folded_name[name.casefold()].add(student_id)
            self._ids_by_unaccented_name[normalize_name_without_accents(name)].add(student_id)

    def _get_names(self, student_id: str) -> set[str]:
        """Return the identities that are comparable between sources. User numbers are not."""
        return {item.value for item in self.identities[student_id] if not item.value.isdigit()}

    def find_holders(self, identity: Identity) -> set[str]:
        """Return the ids that have `identity`. Several are namesakes, or a renamed directory."""
        holders = self._ids_by_identity[identity]
        return (holders & self._submitter_ids) or set(holders)

    def find_similar_ids(self, student_id: str) -> list[str]:
        """Return the other ids with a name that differs only in accents, case or word order."""
        names = map(normalize_name_without_accents, self._get_names(student_id))
        similar_ids = {item for name in names for item in self._ids_by_unaccented_name[name]}
        return sorted(similar_ids - {student_id})

    def assign_ids(
        self,
        adapter: SourceAdapter,
        attempts: Iterable[Attempt],
        lab_accounts: Mapping[str, LmsAccount],
    ) -> dict[str, str]:
        """Return a student id for each account key in `attempts`, and register it.

        `lab_accounts` has the accounts of the lab's existing submissions, by student id.
        """
        attempt_by_key = {attempt.account.key: attempt for attempt in attempts}
        identity_by_key = {
            key: Identity(adapter.name, adapter.get_identity(attempt.account))
            for key, attempt in attempt_by_key.items()
        }
        preferred_ids = {
            key: sanitize_filename(attempt.preferred_id) for key, attempt in attempt_by_key.items()
        }
        lab_ids = {
            account.key: student_id
            for student_id, account in lab_accounts.items()
            if account.source == adapter.name
        }
        id_by_key = {key: lab_ids[key] for key in attempt_by_key if key in lab_ids}

        # Two keys in one lab are two people, even if they have the same name.
        identity_counts = Counter(identity_by_key.values())
        reserved_ids = set(lab_ids.values()) if adapter.has_lab_scoped_keys else set()
        unknown_keys = []
        for key, identity in identity_by_key.items():
            if key in id_by_key or identity_counts[identity] > 1:
                continue
            holders = self.find_holders(identity)
            if not holders:
                unknown_keys.append(key)
            elif not adapter.has_lab_scoped_keys or (len(holders) == 1 and holders - reserved_ids):
                id_by_key[key] = min(holders)

        used_ids = set(id_by_key.values())
        candidates_by_key = {
            key: self._find_candidates(adapter, identity_by_key[key], preferred_ids[key]) - used_ids
            for key in unknown_keys
        }
        id_by_key |= _select_uncontested_candidates(candidates_by_key, identity_by_key)

        new_keys = [key for key in attempt_by_key if key not in id_by_key]
        preferred_id_counts = Counter(preferred_ids[key].casefold() for key in new_keys)
        # A login that is valid as an id gets it before a name that only reduces to it.
        new_keys.sort(key=lambda key: (identity_by_key[key].value != preferred_ids[key], key))
        for key in new_keys:
            base_id = preferred_ids[key]
            is_contested = preferred_id_counts[base_id.casefold()] > 1 or self._is_taken(base_id)
            has_namesake = bool(self.find_holders(identity_by_key[key]))
            if adapter.has_lab_scoped_keys and key.isdigit() and (is_contested or has_namesake):
                base_id = f"{base_id}-{key}"
            id_by_key[key] = self._create_id(base_id)

        for key, student_id in id_by_key.items():
            self._add(student_id, [identity_by_key[key]])
        return id_by_key

    def _find_candidates(
        self, adapter: SourceAdapter, identity: Identity, preferred_id: str
    ) -> set[str]:
        """Return the existing ids that another source, or the roster, knows by this name."""

        def is_available(student_id: str) -> bool:
            # A source's two identities are two people. But staff may name the student of
            # another source by their id in one lab, and by their name in the next.
            sources = {item.source for item in self.identities[student_id]}
            return adapter.name not in sources or (adapter.is_named_by_staff and len(sources) > 1)

        def is_known_only_by_id(student_id: str) -> bool:
            names = {name.casefold() for name in self._get_names(student_id)}
            return names <= {student_id.casefold()}

        same_ids = self._ids_by_folded_id[preferred_id.casefold()]
        is_id = identity.value.casefold() == preferred_id.casefold()
        for candidates in (
            same_ids & {identity.value},
            self._ids_by_folded_name[identity.value.casefold()],
            same_ids if is_id else set(filter(is_known_only_by_id, same_ids)),
        ):
            if available_ids := set(filter(is_available, candidates)):
                return available_ids
        return set()

    def _is_taken(self, student_id: str) -> bool:
        """Ignore letter case, since some file systems do."""
        return bool(self._ids_by_folded_id[student_id.casefold()])

    def _create_id(self, base_id: str) -> str:
        student_id = base_id
        numbers = count(2)
        while self._is_taken(student_id):
            student_id = f"{base_id}-{next(numbers)}"
        self._add(student_id, [])
        self.created_ids.add(student_id)
        return student_id


def _select_uncontested_candidates(
    candidates_by_key: Mapping[str, set[str]], identity_by_key: Mapping[str, Identity]
) -> dict[str, str]:
    """Return the keys with one candidate id that they spell exactly or that no other key has."""
    candidate_counts = Counter(item for ids in candidates_by_key.values() for item in ids)
    id_by_key = {}
    for key, candidates in candidates_by_key.items():
        if len(candidates) == 1:
            (student_id,) = candidates
            if candidate_counts[student_id] == 1 or identity_by_key[key].value == student_id:
                id_by_key[key] = student_id
    return id_by_key


def load_id_registry(course: Course) -> StudentIdRegistry:
    """Return the stored identities, together with those in every submission's lms.json.

    The latter cover a course from format 2, and a directory that staff have moved.
    """
    with open_gradebook(course) as gradebook:
        stored_identities = read_identities(gradebook)
    identities = defaultdict(set, {key: set(value) for key, value in stored_identities.items()})
    submitter_ids = set()
    for lab_name in course.list_labs():
        for student_id in course.list_submitters(lab_name):
            submitter_ids.add(student_id)
            student_identities = identities[student_id]
            if account := read_account(course.get_submitted_directory(student_id, lab_name)):
                is_registered = bool(stored_identities.get(student_id))
                student_identities.add(_get_account_identity(account, is_registered))
    return StudentIdRegistry(identities, submitter_ids)


def _get_account_identity(account: LmsAccount, is_registered: bool) -> Identity:
    adapter = ADAPTER_BY_NAME.get(account.source)
    if adapter is None:
        return Identity(account.source, account.key)
    if adapter.is_named_by_staff and not account.name and not is_registered:
        # Format 2 case-folded the name. Names from different sources match in any letter case.
        return Identity(UNKNOWN_SOURCE, account.key)
    return Identity(account.source, adapter.get_identity(account))


def save_id_registry(course: Course, registry: StudentIdRegistry) -> None:
    with edit_gradebook(course) as gradebook:
        stored_identities = read_identities(gradebook)
        for student_id, identities in registry.identities.items():
            if identities != stored_identities.get(student_id, set()):
                write_identities(gradebook, student_id, identities)
