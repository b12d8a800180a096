"""Gives every entity a type: the declared ones, or else one inferred from the relations it takes part in."""

from collections import Counter

from askmesh.graph.snapshot import Kind, NodeType, Relation
from askmesh_ingest.english import object_noun
from askmesh_ingest.meaning.facts import Facts

_MOST = 0.5
_OVERLAP = 0.4


def assign_types(facts: Facts, relations: list[Relation]) -> None:
    """Create `members(node, type)`, with subclasses' members, and `main_types(node, type)`."""
    facts.database.execute(f"""
        CREATE TABLE ends AS SELECT node, step, count(*) AS edges
            FROM edges SEMI JOIN (FROM nodes WHERE kind <= {Kind.MEDIATOR}) USING (node) GROUP BY ALL;
        CREATE TABLE ancestors AS
            WITH RECURSIVE up AS (
                FROM subclasses UNION SELECT up.type, next.parent FROM up
                    JOIN subclasses next ON up.parent = next.type)
            FROM up WHERE type <> parent;
        CREATE TABLE declared AS
            SELECT DISTINCT nodes.node, type FROM typings JOIN nodes ON typings.node = id;
        -- For each end of a relation and each type: the type's share of the end, and the end's of the type.
        CREATE TABLE typical AS
            SELECT step, type, count(*) / any_value(size) AS share,
                count(*) / any_value(typed) AS typed_share,
                (count(*) - 1) / (any_value(members) + 3) AS habit
            FROM ends JOIN declared USING (node) JOIN (
                SELECT step, count(*) AS size, count(*) FILTER (node IN (SELECT node FROM declared)) AS typed
                FROM ends GROUP BY step) USING (step)
                JOIN (SELECT type, count(*) AS members FROM declared GROUP BY type) USING (type)
            GROUP BY step, type;
        CREATE TABLE untyped AS FROM ends ANTI JOIN declared USING (node)""")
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
            FROM declared LEFT JOIN ends USING (node) LEFT JOIN typical USING (step, type) GROUP BY node, type
            UNION ALL SELECT node, type, sum(edges) FROM untyped JOIN end_types USING (step) GROUP BY ALL;
        CREATE TABLE implied AS
            SELECT DISTINCT node, parent AS type FROM candidates JOIN ancestors USING (type);
        CREATE TABLE members AS SELECT node, type FROM candidates UNION FROM implied
            UNION SELECT node, type FROM untyped JOIN roles USING (step);
        CREATE TABLE main_types AS
            SELECT node, arg_min(type, (implied.node IS NOT NULL, -fit, size, type)) AS type
            FROM candidates LEFT JOIN implied USING (node, type)
                JOIN (SELECT type, count(*) AS size FROM members GROUP BY type) USING (type)
            GROUP BY node""")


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
