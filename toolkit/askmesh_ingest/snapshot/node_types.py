"""Gives every entity a type: the declared ones, or else one inferred from the relations it takes part in."""

from collections import Counter

import numpy as np
import pyarrow as pa

from askmesh.backends.elements import Kind, NodeType, Relation
from askmesh.backends.ids import Ids, distinct
from askmesh_ingest.english import object_noun
from askmesh_ingest.meaning.facts import Facts
from askmesh_ingest.snapshot.adjacency import Adjacency

_MOST = 0.5
_OVERLAP = 0.4


def assign_types(facts: Facts, adjacency: Adjacency, relations: list[Relation]) -> None:
    """Create `members(node, type)`, with subclasses' members, and `main_types(node, type)`."""
    facts.database.execute("""
        CREATE TABLE ancestors AS
            WITH RECURSIVE up AS (
                FROM subclasses UNION SELECT up.type, next.parent FROM up
                    JOIN subclasses next ON up.parent = next.type)
            FROM up WHERE type <> parent""")
    _survey_ends(facts, adjacency)
    adopted = dict(
        facts.run(f"""
            SELECT step, arg_max(type, (share, type)) FROM typical
            WHERE typed_share > {_MOST} AND share >= {_MOST} / 2 GROUP BY step""")
    )
    facts.put("end_types", "step INTEGER, type TEXT", [*adopted.items()])
    facts.add("end_types", [*_clustered(facts, relations).items()])
    facts.database.execute("""
        CREATE TABLE candidates AS
            SELECT node, type, round(coalesce(sum(habit * sqrt(edges)), 0), 6) AS fit
            FROM (FROM declared WHERE NOT is_sole) LEFT JOIN ends USING (node)
                LEFT JOIN typical USING (step, type) GROUP BY node, type
            UNION ALL SELECT node, type, sum(edges) FROM untyped JOIN end_types USING (step) GROUP BY ALL;
        CREATE VIEW settled AS SELECT node, type FROM declared WHERE is_sole;
        CREATE TABLE implied AS SELECT DISTINCT node, parent AS type
            FROM (FROM settled UNION ALL SELECT node, type FROM candidates) JOIN ancestors USING (type);
        CREATE TABLE members AS FROM settled UNION ALL (SELECT node, type FROM candidates UNION FROM implied
            UNION SELECT node, type FROM untyped JOIN roles USING (step));
        CREATE TABLE main_types AS FROM settled UNION ALL
            SELECT node, arg_min(type, (implied.node IS NOT NULL, -fit, size, type)) AS type
            FROM candidates LEFT JOIN implied USING (node, type)
                JOIN (SELECT type, count(*) AS size FROM members GROUP BY type) USING (type)
            GROUP BY node;
        INSERT INTO members SELECT DISTINCT nodes.node, type FROM further_typings further
            JOIN nodes ON id = further.node""")


def _survey_ends(facts: Facts, adjacency: Adjacency) -> None:
    """Create `declared(node, type, is_sole)`, `typical`, `ends(node, step, edges)` and `untyped`.

    Most nodes declare just one type. They are counted here, and kept out of `ends` and its costly joins.
    """
    [has_ends] = facts.arrays(f"SELECT kind <= {Kind.MEDIATOR} FROM nodes")
    keys, lists = facts.arrays("SELECT type, list(node) FROM typed GROUP BY type")
    declared = [distinct(nodes) for nodes in lists]
    nodes = np.concatenate([np.empty(0, np.int32), *declared])
    type_counts = np.bincount(nodes, minlength=len(has_ends))
    types = pa.array(keys, pa.string()).take(np.arange(len(keys)).repeat([*map(len, declared)]))
    with facts.lent("found", node=nodes, type=types, is_sole=type_counts[nodes] == 1):
        facts.run("CREATE TABLE declared AS FROM found")

    def tally(nodes: Ids) -> dict[int, int]:
        """How many of these nodes each step leaves from."""
        steps = adjacency.group_steps[adjacency.groups(nodes[has_ends[nodes]])]
        return dict(zip(*(each.tolist() for each in np.unique_counts(steps)), strict=True))

    typed, untyped = tally(np.flatnonzero(type_counts)), tally(np.flatnonzero(type_counts == 0))
    # For each end of a relation and each type: the type's share of the end, and the end's of the type.
    typical = [
        (step, key, n / (typed[step] + untyped.get(step, 0)), n / typed[step], (n - 1) / (len(members) + 3))
        for key, members in zip(keys, declared, strict=True)
        for step, n in tally(members).items()
    ]
    facts.put("typical", "step INTEGER, type TEXT, share DOUBLE, typed_share DOUBLE, habit DOUBLE", typical)
    groups = adjacency.groups(np.flatnonzero(has_ends & (type_counts != 1)))
    owners = adjacency.owners(groups).astype(np.int32)
    steps, edges = adjacency.group_steps[groups], adjacency.sizes(groups)
    with facts.lent("found", node=owners, step=steps, edges=edges, is_typed=type_counts[owners] > 0):
        facts.database.execute("""
            CREATE TABLE ends AS SELECT node, step, edges FROM found WHERE is_typed;
            CREATE TABLE untyped AS SELECT node, step, edges FROM found WHERE NOT is_typed""")


def _clustered(facts: Facts, relations: list[Relation]) -> dict[int, str]:
    """A type for each remaining end, shared with the ends that hold many of the same nodes."""
    # Nodes that are at just the same ends count as one, with a weight.
    facts.run("""
        CREATE TABLE open_ends AS
        SELECT node, unnest(steps) AS step, weight FROM (
            SELECT min(node) AS node, steps, count(*) AS weight FROM (
                SELECT node, list_sort(list(step)) AS steps FROM untyped ANTI JOIN end_types USING (step)
                GROUP BY node)
            GROUP BY steps)""")
    sizes = dict(facts.run("SELECT step, sum(weight) FROM open_ends GROUP BY step ORDER BY 2 DESC, step"))
    clusters = {step: [step] for step in sizes}
    while len(merged := _merge(facts, clusters)) < len(clusters):
        clusters = merged
    types, roles = {}, []
    for steps in clusters.values():
        steps.sort(key=lambda step: (-sizes[step], step))
        label = _label(steps, sizes, relations)
        key = label or f"{'object' if steps[0] % 2 else 'subject'} of {relations[steps[0] // 2].id}"
        facts.types.setdefault(key, NodeType(key, label, ()))
        types.update(dict.fromkeys(steps, key))
        # People who write and people who edit are one cluster with no name, but each role has one.
        for step in steps:
            if not label and step % 2 and (noun := object_noun(relations[step // 2].label)):
                facts.types.setdefault(noun, NodeType(noun, noun, ()))
                roles.append((step, noun))
    facts.put("roles", "step INTEGER, type TEXT", roles)
    return types


def _merge(facts: Facts, clusters: dict[int, list[int]]) -> dict[int, list[int]]:
    """Join each cluster to the larger one that holds most of its nodes, if that is enough of them."""
    rows = [(step, cluster) for cluster, steps in clusters.items() for step in steps]
    facts.put("clusters", "step INTEGER, cluster INTEGER", rows)
    hosts = facts.run(f"""
        WITH held AS (SELECT DISTINCT node, cluster, weight FROM open_ends JOIN clusters USING (step)),
        sizes AS (SELECT cluster, sum(weight) AS size FROM held GROUP BY cluster),
        shared AS (SELECT a.cluster, b.cluster AS host, sum(a.weight) AS nodes FROM held a
            JOIN held b USING (node)
            GROUP BY ALL)
        SELECT own.cluster, arg_max(host, (nodes, host))
        FROM shared JOIN sizes own USING (cluster) JOIN sizes other ON host = other.cluster
        WHERE (other.size, host) > (own.size, own.cluster) AND nodes >= {_OVERLAP} * own.size
        GROUP BY own.cluster, own.size ORDER BY own.size, own.cluster""")
    merged = {cluster: list(steps) for cluster, steps in clusters.items()}
    for cluster, host in hosts:
        merged[host] += merged.pop(cluster)
    return merged


def _label(steps: list[int], sizes: dict[int, int], relations: list[Relation]) -> str:
    """The noun that the relations use for most of a cluster, unless they disagree."""
    owners: Counter[str] = Counter()
    nouns: Counter[str] = Counter()
    for step in steps:
        relation = relations[step // 2]
        if step % 2:
            nouns[object_noun(relation.label)] += sizes[step]
        else:
            owners[relation.owner] += sizes[step]
    for votes in (owners, nouns):
        del votes[""]
        for noun, count in votes.most_common(1):
            if count >= 0.7 * sizes[steps[0]] and (votes is owners or count >= 0.7 * votes.total()):
                return noun
    return ""
