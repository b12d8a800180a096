"""How a graph is linked, searched and taught, which depends on the size of its schema.

A compact schema, such as a database's, is regular: things of one type have the same relations. An
encyclopaedia's has thousands of relations, many of them near-synonyms, and nearly any guess fits some
fact by accident. The numbers here were chosen on the development sets.
"""

from dataclasses import dataclass

MOST_COMPACT_RELATIONS = 2000
MOST_ROUNDS = 7


@dataclass(frozen=True)
class Beam:
    """How widely one search looks."""

    width: int  # The slots that are grown in each round.
    least_promise: float  # The probability that a slot needs to be grown at all.
    least_need: float  # The probability that a kind of move needs to be tried.
    rounds: int = MOST_ROUNDS
    steps: int | None = None  # The most that are tried from one slot.
    # A slot with less promise grows only by what the question's words, mentions and needs prompt.
    least_unprompted: float = 0


@dataclass(frozen=True)
class Profile:
    name: str  # Also the folder of its ranker's weights.
    is_open_domain: bool  # The networks are told this, and so is the gateway.

    # Exploring
    # Whether the routes from a node are those of its type, rather than of the very nodes reached.
    explores_by_type: bool
    sample_size: int  # The nodes of a set that are looked at to find its routes.

    # Linking
    corrects_known_words: bool  # Whether a word of one name may be a slip for a word of another.
    knows_schema_words: bool  # Whether a word of a label can never be an unknown name.
    raises_whole_names: bool  # Whether a name spelt in full stays likely, though it reads as a plain word.
    keeps_unlikely_names: bool  # They may still narrow the answer, as the title of an office does.

    # Searching
    beam: Beam
    most_starts: int
    all_types_up_to: int  # With so few types, a query may start at one that the question does not name.
    explains_codes: bool  # Whether a question may ask what a code stands for.
    compares_own_values: bool  # As in "shipped after its due date".
    narrows_to_named_types_only: bool
    # The probability that a name needs to be tried as a constraint: on anything, and on mediators.
    least_name_probability: float
    least_name_probability_on_mediators: float
    uses_precedents: bool

    # Deciding
    score_margin: float  # Readings that score so far below the best are not run.
    trusts_types: bool  # Whether an answer of another type than the one asked for is likely wrong.
    trusts_absence: bool  # Whether an unknown name is blamed as soon as "no answer" is the likeliest.
    absence_margin: float  # "No answer" wins if it is this many times as likely as the best answer.
    least_confidence: float

    # Teaching
    self_teaches: bool
    labels_need_owners: bool  # Many relations share a label, and only their owners tell them apart.
    pretraining_questions: int  # Generated for each graph that the shipped weights learn from.
    guided_beam: Beam  # For finding the queries that give an example's answers.
    least_f1: float  # What such a query must score.
    # Whether a long path that reaches some answers is evidence. If so, the search goes on through named
    # nodes, and the queries that it finds teach the linker too.
    trusts_long_paths: bool


COMPACT = Profile(
    name="compact",
    is_open_domain=False,
    explores_by_type=True,
    sample_size=4000,
    corrects_known_words=True,
    knows_schema_words=True,
    raises_whole_names=True,
    keeps_unlikely_names=False,
    beam=Beam(width=5, least_promise=0.005, least_need=0.01),
    most_starts=6,
    all_types_up_to=24,
    explains_codes=True,
    compares_own_values=True,
    narrows_to_named_types_only=False,
    least_name_probability=0.02,
    least_name_probability_on_mediators=0.02,
    uses_precedents=False,  # The network learns a compact schema whole.
    score_margin=8,
    trusts_types=True,
    trusts_absence=True,
    absence_margin=1,
    least_confidence=0.4,
    self_teaches=True,
    labels_need_owners=False,
    pretraining_questions=1100,
    guided_beam=Beam(width=8, least_promise=1e-4, least_need=0.003),
    least_f1=0.7,
    trusts_long_paths=True,
)

LARGE = Profile(
    name="large",
    is_open_domain=True,
    explores_by_type=False,
    sample_size=100,
    corrects_known_words=False,
    knows_schema_words=False,
    raises_whole_names=False,
    keeps_unlikely_names=True,
    beam=Beam(width=2, least_promise=0.15, least_need=0.1, steps=22, least_unprompted=0.8),
    most_starts=3,
    all_types_up_to=0,
    explains_codes=False,
    compares_own_values=False,
    narrows_to_named_types_only=True,
    least_name_probability=1e-4,  # A constraint must be borne out by facts, which is nearly filter enough.
    least_name_probability_on_mediators=0,
    uses_precedents=True,
    score_margin=15,
    trusts_types=False,
    trusts_absence=False,
    absence_margin=10,
    least_confidence=0.05,  # The probability is spread over near-synonymous relations.
    self_teaches=False,  # A few thousand generated questions say nothing new of thousands of relations.
    labels_need_owners=True,
    pretraining_questions=1200,
    guided_beam=Beam(width=2, least_promise=0.05, least_need=0.6, rounds=3),
    least_f1=0.3,
    trusts_long_paths=False,
)


def profile_for(relation_count: int) -> Profile:
    return COMPACT if relation_count <= MOST_COMPACT_RELATIONS else LARGE
