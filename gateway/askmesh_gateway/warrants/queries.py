"""A query as a noun phrase: the one with the highest “beds” among those whose “town” is Leeds."""

import re
from collections.abc import Sequence

from askmesh.v1 import common_pb2
from askmesh.v1.common_pb2 import Constraint, Mention, Operator, Query, Range, Step

_Comparison = Constraint.Comparison
# For a number, for a date, and for a stored value, which may be either.
_COMPARATORS = {
    _Comparison.COMPARATOR_WITHIN: ("", "in ", ""),
    _Comparison.COMPARATOR_ABOVE: ("over ", "after ", "higher than "),
    _Comparison.COMPARATOR_BELOW: ("under ", "before ", "lower than "),
    _Comparison.COMPARATOR_AT_LEAST: ("at least ", "no earlier than ", "at least "),
    _Comparison.COMPARATOR_AT_MOST: ("at most ", "no later than ", "at most "),
}
_MEASURES = {
    common_pb2.MEASURE_COUNT: "number of ",
    common_pb2.MEASURE_SUM: "total ",
    common_pb2.MEASURE_MEAN: "average ",
}


def query_phrase(query: Query, mentions: Sequence[Mention]) -> str:
    """Without its topic where it only goes forward from it, since the claim and the facts name that."""
    stages = query.stages
    is_check = bool(stages) and stages[-1].operator.kind == Operator.KIND_EXISTS
    moves = [stage.follow.backward for stage in stages if stage.HasField("follow")]
    goes_forward = len(query.nodes) == 1 and stages and stages[0].HasField("follow") and not any(moves)
    phrase = "" if goes_forward and not is_check else _start(query)
    is_class, is_described = query.HasField("members_of"), False
    for place, stage in enumerate(stages):
        if stage.HasField("follow"):
            label, is_described = f"“{stage.follow.relation.name}”", stage.follow.backward
            if not is_described:
                phrase = f"the {label} of {phrase}" if phrase else f"the {label}"
            else:
                phrase = f"those whose {label} is {re.sub('^those whose', 'one whose', phrase)}"
        elif not stage.HasField("constraint"):
            phrase = _operated(stage.operator, phrase, query.members_of.name * is_class, mentions)
        elif is_check and place == len(stages) - 2 and not (is_described or is_class):
            return f"whether {_checked(stage.constraint, phrase, mentions)}"
        elif is_check and place == len(stages) - 2 and _is_identity(stage.constraint):
            return f"whether {_start(stage.constraint.reaches)} is among {phrase}"
        else:
            phrase += f"{' and' * is_described} {_narrowing(stage.constraint, mentions)}"
            is_described = True
        is_class = False
    return phrase


def relation_names(query: Query) -> list[str]:
    steps: list[Step] = []
    for stage in query.stages:
        steps += [stage.follow] if stage.HasField("follow") else stage.constraint.path or stage.operator.path
    return list(dict.fromkeys([step.relation.name for step in steps]))


def _is_identity(constraint: Constraint) -> bool:
    return bool(constraint.reaches.nodes) and not (constraint.path or constraint.negated)


def _start(query: Query) -> str:
    return " or ".join([node.name for node in query.nodes]) or f"every {query.members_of.name or 'thing'}"


def _path(path: Sequence[Step]) -> str:
    return " then ".join([f"“{step.relation.name}”" for step in path])


def _measured(measure: "common_pb2.Measure.ValueType", path: Sequence[Step]) -> str:
    return f"{_MEASURES.get(measure, '')}{_path(path)}{' links' * (measure == common_pb2.MEASURE_COUNT)}"


def _operated(operator: Operator, phrase: str, class_name: str, mentions: Sequence[Mention]) -> str:
    measured = _measured(operator.measure, operator.path)
    if operator.kind == Operator.KIND_EXISTS:
        return f"whether there is any of {phrase}"
    if operator.kind == Operator.KIND_TOTAL:
        return f"the {measured} over {phrase}" if operator.path else f"a count of {phrase}"
    end = "highest" if operator.kind == Operator.KIND_HIGHEST else "lowest"
    if operator.HasField("where"):
        measured += f" (of those {_narrowing(operator.where, mentions)})"
    among = "" if class_name else f" among {phrase}"
    if operator.places > 1:
        return f"the {operator.places} with the {end} {measured} among {phrase}"
    if operator.rank > 1:
        return f"the {class_name or 'one'} in place {operator.rank} by {end} {measured}{among}"
    return f"the {class_name or 'one'} with the {end} {measured}{among}"


def _narrowing(constraint: Constraint, mentions: Sequence[Mention]) -> str:
    path, negation = constraint.path, "not " * constraint.negated
    if not path:
        return f"that is {negation}{_target(constraint.reaches)}"
    if not constraint.WhichOneof("test"):
        return f"with {'no' if constraint.negated else 'a'} {_path(path)} link"
    if constraint.HasField("reaches") and any(step.backward for step in path):
        return f"{negation}linked by {_path(path)} to {_target(constraint.reaches)}"
    return f"whose {_measured(constraint.comparison.measure, path)} is {_test(constraint, mentions)}"


def _checked(constraint: Constraint, phrase: str, mentions: Sequence[Mention]) -> str:
    if not constraint.path:
        return f"{phrase} is {_test(constraint, mentions)}"
    if constraint.WhichOneof("test") and not any(step.backward for step in constraint.path):
        measured = _measured(constraint.comparison.measure, constraint.path)
        return f"the {measured} of {phrase} is {_test(constraint, mentions)}"
    return f"{phrase} is one {_narrowing(constraint, mentions)}"


def _target(query: Query) -> str:
    return _start(query) if query.nodes else f"of the type {query.members_of.name}"


def _test(constraint: Constraint, mentions: Sequence[Mention]) -> str:
    negation, comparison = "not " * constraint.negated, constraint.comparison
    if constraint.HasField("reaches"):
        return negation + _target(constraint.reaches)
    for_number, for_date, for_either = _COMPARATORS.get(comparison.comparator, ("", "", ""))
    if comparison.HasField("rival"):
        return f"{negation}{for_either}that of {_start(comparison.rival)}"
    if comparison.HasField("own"):
        return f"{negation}{for_either}its {_path([comparison.own])}"
    low, high, is_date = _bounds(comparison.range, mentions)
    if low != high:
        return f"{negation}from {low} to {high}"
    return f"{negation}{for_date if is_date else for_number}{low}"


def _bounds(bounds: Range, mentions: Sequence[Mention]) -> tuple[str, str, bool]:
    """Both ends as the question spells them, and whether they are dates."""
    for field in ("number", "date"):
        ranges = [(mention.text, getattr(mention, field)) for mention in mentions if mention.HasField(field)]
        low = next((text for text, each in ranges if each.low == bounds.low), None)
        high = next((text for text, each in ranges if each.high == bounds.high), None)
        if low and high:
            return low, high, field == "date"
    # A bound that the question does not spell tests a flag.
    flags = {0.0: "false", 1.0: "true"} if bounds.low == bounds.high else {}
    return flags.get(bounds.low, f"{bounds.low:.15g}"), flags.get(bounds.high, f"{bounds.high:.15g}"), False
