"""Shapaqa's form: checking one, filling one from a question, and matching one against a clause."""

import re
from functools import lru_cache
from typing import TYPE_CHECKING

from askmesh.errors import BadInputError
from askmesh.v1.common_pb2 import Form
from askmesh_web.shapaqa.clauses import Clause, Phrase, is_passive, parsed, verb_key, words_under
from askmesh_web.terms import content_words, stems

if TYPE_CHECKING:
    from spacy.tokens import Token

ROLES = {
    Form.SLOT_SUBJECT: "subject",
    Form.SLOT_OBJECT: "object",
    Form.SLOT_WHEN: "when",
    Form.SLOT_WHERE: "where",
}
_TIME_NOUNS = frozenset({"year", "date", "day", "month", "century", "decade", "time"})
_ASKING = frozenset({"who", "whom", "what", "which", "when", "where"})
_NOT_THE_THING = frozenset(stems("former ex future fake alleged vice deputy"))
_AFTER_HEAD = re.compile(r" (?:of|in|on|at|for|from|by|with|to|that|which|who) ")


def check_form(form: Form) -> None:
    if form.asked not in ROLES:
        raise BadInputError("The form asks for nothing. Ask for its subject, object, when or where.")
    if getattr(form, ROLES[form.asked]).strip():
        raise BadInputError(
            f"The form both gives and asks for its {ROLES[form.asked]}. Leave that field empty."
        )
    if not re.search(r"\w", form.verb):
        raise BadInputError('The form has no verb. Give one, such as "invented".')
    if not stems(" ".join(given_phrases(form))):
        raise BadInputError(
            'The form has only a verb. Give a phrase too, such as the object "the telephone".'
        )


def given_phrases(form: Form) -> list[str]:
    return [phrase for phrase in (form.subject, form.object, form.when, form.where, *form.other) if phrase]


def main_verb(form: Form) -> str:
    """The "invented" of "was invented", and the "set" of "set up"."""
    return verb_key((content_words(form.verb) or form.verb.split())[0])


def as_question(form: Form) -> str:
    rest = [form.object, *form.other, form.where, form.when]
    if form.asked == Form.SLOT_SUBJECT:
        words = ["Who", form.verb, *rest]
    elif form.asked == Form.SLOT_OBJECT:
        words = [form.subject, form.verb, "what", *rest]
    elif form.subject:
        words = [ROLES[form.asked].title(), "did", form.subject, form.verb, *rest]
    else:
        words = [ROLES[form.asked].title(), "was", form.object, form.verb, *rest[1:]]
    return " ".join(filter(None, words)) + "?"


def _asked_slot(part: "Token", asking: "Token", role: str | None) -> "Form.Slot.ValueType | None":
    if asking.lower_ == "when" or (asking.head.lower_ in _TIME_NOUNS and role != "subject"):
        return Form.SLOT_WHEN
    if asking.lower_ == "where" or (part.dep_ == "prep" and part.lower_ in ("in", "at")):
        return Form.SLOT_WHERE
    return {"subject": Form.SLOT_SUBJECT, "object": Form.SLOT_OBJECT}.get(role or "")


@lru_cache(maxsize=8)
def form_of(question: str) -> Form | None:
    """None for a question that does not fit, such as "How tall is the Matterhorn?"."""
    if not any(word in question.lower() for word in _ASKING):
        return None
    with parsed([question]) as (parse,):
        asking = next((token for token in parse if token.lower_ in _ASKING), None)
        verbs = [token for token in asking.ancestors if token.pos_ in ("VERB", "AUX")] if asking else []
        # The parser often hangs "when" on the "was" of "when was it founded".
        verb = next((token for token in verbs if token.lemma_ != "be"), verbs[0] if verbs else None)
        if asking is None or verb is None:
            return None
        form = Form(verb=verb.lemma_ if verb.lemma_ == "be" else verb.text)
        follows_be = any(token.lemma_ == "be" for token in parse[asking.i : verb.i]) and verb.tag_ != "VBG"
        surface = "object" if is_passive(verb) or follows_be else "subject"
        roles = {"nsubj": surface, "nsubjpass": surface, "dobj": "object", "attr": "object"}
        for part in verb.children:
            role = "subject" if part.lower_ == "by" and surface == "object" else roles.get(part.dep_)
            is_asked = part == asking or part.is_ancestor(asking)
            if role and form.verb == "be":
                role = "object" if is_asked else "subject"
            if is_asked:
                form.asked = _asked_slot(part, asking, role) or Form.SLOT_UNSPECIFIED
            elif role and not getattr(form, role):
                setattr(form, role, words_under(part).removeprefix("by "))
            elif part.dep_ not in ("aux", "auxpass", "punct") and stems(words_under(part)):
                form.other.append(words_under(part))
    is_whole = (
        form.asked in ROLES and not getattr(form, ROLES[form.asked]) and stems(" ".join(given_phrases(form)))
    )
    return form if is_whole else None


def fills(given: str, phrase: Phrase) -> bool:
    """By the head word, so that "the telephone" is not "the telephone dealer locator"."""
    heads = stems(_AFTER_HEAD.split(given, maxsplit=1)[0])
    if not heads or heads[-1] != phrase.head:
        return False
    wanted = set(stems(given))
    if _NOT_THE_THING.intersection(phrase.own_stems) - wanted:
        return False
    # A surname stands for the whole name.
    return wanted <= phrase.stems or (
        phrase.is_name and phrase.stems == {phrase.head} and heads == stems(given)
    )


def _swapped(clause: Clause) -> dict[str, list[Phrase]]:
    return clause.roles | {"subject": clause.roles["object"], "object": clause.roles["subject"]}


def roles_if_matching(form: Form, clause: Clause) -> dict[str, list[Phrase]] | None:
    """The clause's phrases by role, if each given phrase has its role there."""
    if clause.verb != main_verb(form):
        return None
    if not clause.stems.issuperset(stems(" ".join([form.when, form.where, *form.other]))):
        return None
    # "Madrid is the capital" and "the capital is Madrid" say the same.
    for roles in (clause.roles, _swapped(clause)) if clause.verb == "be" else (clause.roles,):
        given = [(getattr(form, role), roles[role]) for role in ("subject", "object")]
        if all(not stems(words) or _has_role(words, phrases, clause) for words, phrases in given):
            return roles
    return None


def _has_role(given: str, phrases: list[Phrase], clause: Clause) -> bool:
    # Parsers disagree with themselves on whether "in 1876" hangs on the noun or on the verb.
    core, *rest = _AFTER_HEAD.split(given, maxsplit=1)
    is_loose = bool(rest) and not given.startswith(f"{core} of ") and clause.stems.issuperset(stems(given))
    return any(fills(core if is_loose else given, phrase) for phrase in phrases)


def answers_in(form: Form, clause: Clause) -> list[Phrase]:
    roles = roles_if_matching(form, clause)
    if roles is None or clause.is_negated or not clause.is_asserted:
        return []
    given = set(stems(" ".join(given_phrases(form))))
    return [
        phrase for phrase in roles[ROLES[form.asked]] if not phrase.is_pronoun and not phrase.stems <= given
    ]
