"""Common English verbs and their forms, for writing questions and claims.

The rules are our own, since the libraries that conjugate take a second or more to import.
"""

import re
from functools import cache
from typing import NamedTuple

from askmesh.english.nouns import singular, with_s

_IRREGULAR = """
    have/had/had do/did/done go/went/gone write/wrote/written make/made/made build/built/built
    sell/sold/sold buy/bought/bought send/sent/sent lead/led/led run/ran/run hold/held/held
    teach/taught/taught win/won/won lose/lost/lost speak/spoke/spoken sing/sang/sung draw/drew/drawn
    drive/drove/driven fly/flew/flown give/gave/given take/took/taken get/got/got grow/grew/grown
    eat/ate/eaten drink/drank/drunk find/found/found know/knew/known keep/kept/kept leave/left/left
    lend/lent/lent pay/paid/paid put/put/put set/set/set read/read/read ride/rode/ridden see/saw/seen
    oversee/oversaw/overseen shoot/shot/shot show/showed/shown sit/sat/sat stand/stood/stood
    spend/spent/spent think/thought/thought beat/beat/beaten become/became/become begin/began/begun
    bring/brought/brought catch/caught/caught choose/chose/chosen come/came/come cost/cost/cost
    cut/cut/cut deal/dealt/dealt feed/fed/fed fight/fought/fought fall/fell/fallen hang/hung/hung
    hit/hit/hit meet/met/met sink/sank/sunk sleep/slept/slept steal/stole/stolen tell/told/told
    wear/wore/worn breed/bred/bred broadcast/broadcast/broadcast cast/cast/cast bind/bound/bound
    lie/lay/lain rise/rose/risen split/split/split undergo/underwent/undergone
    underwrite/underwrote/underwritten dig/dug/dug weave/wove/woven say/said/said hear/heard/heard
    quit/quit/quit remake/remade/remade shut/shut/shut co-write/co-wrote/co-written break/broke/broken
    mean/meant/meant overlook/overlooked/overlooked wed/wed/wed"""
_REGULAR = """
    accept accompany acquire act adapt adjoin administer admit adopt advise affect affiliate air allow amend
    analyse announce appear apply appoint approve arrange arrest arrive assemble assess assign assist
    associate attend audit author award back bake bill mail base belong block book border borrow brew
    bury call cancel captain care carry carve cause celebrate certify chair change charge check cite
    claim classify close coach collaborate collect command commission commit compete complete compose
    comprise concern conduct connect consist construct consume contain contribute control cook
    coordinate cover create credit cross curate cure date debut decide defeat defend define deliver
    demolish depart depend depict deploy derive describe design destroy develop diagnose die direct
    disband discontinue discover dispatch display dissolve distribute divorce donate drain earn edit
    educate elect emit employ enact encode end endorse engineer enrol enroll enter equip erupt establish
    examine excavate exhibit expire explore export extend feature file film finance finish fix flow
    follow form found fulfil fund generate govern graduate grant gross guide handle happen harvest head
    help hire host house hunt illustrate implement import include incorporate influence inhabit inherit
    inhibit inspect inspire install instruct insure interact interview introduce invent invest
    investigate invoice involve issue join judge kill land last launch lease license like link list live
    locate love maintain manage manufacture marry measure mention mentor merge mine moderate modify
    monitor move name narrate need nominate observe occupy occur offer open operate orbit order organise
    organize originate own paint participate pass pen perform photograph pilot place plan plant play
    pollinate portray post power practice practise precede prefer premiere prepare prescribe present
    preside prevent print process produce promote propose prosecute protect provide publish purchase
    race raise rank rate reach receive recommend record recruit refer referee register regulate relate
    release renew renovate rent repair replace report represent require research reserve reside resign
    resolve restore retire return review revise rule sail schedule score sculpt seat serve service
    settle share ship sign situate solve source span specialise specialize sponsor stage star start
    station stay stock stop store study submit subscribe succeed suffer supervise supply support
    surround tag target test trade train transfer translate transmit transport travel traverse treat
    tutor update upload use verify visit view voice volunteer vote watch weigh work yield
    activate admire attack chase escort guard invite owe rescue sue trigger trust"""
_DOUBLING = """
    admit commit submit permit refer transfer occur control equip emit transmit patrol prefer begin"""
_IRREGULAR_AGENTS = """
    sponsor/sponsor author/author host/host mentor/mentor coach/coach judge/judge guide/guide chair/chair
    head/head edit/editor invent/inventor supervise/supervisor advise/advisor audit/auditor
    influence/influence pilot/pilot voice/voice succeed/successor precede/predecessor inspire/inspiration
    represent/representative cause/cause study/student"""
_AGENTS: dict[str, str] = dict(re.findall(r"(\w+)/(\w+)", _IRREGULAR_AGENTS))
_PASTS = {base: pasts for base, *pasts in (verb.split("/") for verb in _IRREGULAR.split())}
_DOUBLES = frozenset(_DOUBLING.split())
_SHORT_SYLLABLE = re.compile(r"^(?:[^aeiou]|qu)*[aeiou][^aeiouwxy]$")
_CONSONANT_Y = re.compile(r"[^aeiou]y$")
# The endings of a verb that lost its "e" before "ed".
_LOST_E = re.compile(
    r"(?:[cvzu]|[^s]s|[^n]g|[^aeiou]l|[^aeo]at|[^aeiou][aiou][dkmr]|[^aeiou](?:in|ut|ib|ap))$"
)


class Forms(NamedTuple):
    base: str
    present: str
    past: str
    participle: str
    gerund: str


def suffixed(word: str, suffix: str) -> str:
    """Add a suffix that begins with a vowel."""
    if word.endswith("e") and not (suffix == "ing" and word.endswith("ee")):
        return word[:-1] + suffix
    if _CONSONANT_Y.search(word) and suffix != "ing":
        return f"{word[:-1]}i{suffix}"
    doubles = _SHORT_SYLLABLE.match(word) or word in _DOUBLES
    return word + (word[-1] if doubles else "") + suffix


def conjugate(base: str) -> Forms:
    past, participle = _PASTS.get(base) or [suffixed(base, "ed")] * 2
    gerund = base[:-2] + "ying" if base.endswith("ie") else suffixed(base, "ing")
    return Forms(base, "has" if base == "have" else with_s(base), past, participle, gerund)


@cache
def known_verbs() -> dict[str, Forms]:
    """Each form of each listed verb. A base wins over another verb's past, as with "found"."""
    verbs = [conjugate(base) for base in (*_PASTS, *sorted(_REGULAR.split()))]
    return {form: forms for forms in verbs for form in forms} | {forms.base: forms for forms in verbs}


def is_participle(word: str) -> bool:
    if word in known_verbs():
        return word == known_verbs()[word].participle
    return word == "born" or (len(word) > 4 and word.endswith("ed") and not word.endswith("eed"))


def verb_forms(word: str) -> Forms:
    """The forms of the verb that `word` is a form of, by its spelling if it is not listed."""
    if word in known_verbs():
        return known_verbs()[word]
    if not word.endswith("ed"):
        return conjugate(singular(word))
    stem = re.sub(r"i$", "y", re.sub(r"([bdgmnprt])\1$", r"\1", word[:-2]))
    base = stem + "e" if stem == word[:-2] and _LOST_E.search(stem) else stem
    return conjugate(base)._replace(past=word, participle=word)


def agent_noun(base: str) -> str:
    """Find "founder" from "found"."""
    if base in _AGENTS:
        return _AGENTS[base]
    return base.removesuffix("e") + "or" if base.endswith(("ate", "ct")) else suffixed(base, "er")


def agent_verb(noun: str) -> Forms | None:
    """Find "found" from "founder"."""
    stem = noun[:-2] if noun.endswith(("er", "or")) else ""
    return known_verbs().get(stem + "ed") if len(stem) > 2 else None
