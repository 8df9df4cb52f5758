"""Queries that grow longer, over a table of a few rows."""

from collections.abc import Callable

from .case import TOTUM, Case, Command, Maker, each, prepare, python, query, save_texts

Text = Callable[[int], str]


def small_table() -> None:
    save_texts([("t.csv", "k,v,s\n" + each("{i},{j},x{i}\n", 10, ""))])


def ask(text: Text, *options: str, verb: str = "query") -> Maker:
    def make(size: int) -> Command:
        small_table()
        return query(text(size), "-t", "t=t.csv", *options, verb=verb)

    return make


def then(first: Maker, *arguments: str) -> Maker:
    def make(size: int) -> Command:
        prepare(first(size))
        return [TOTUM, *arguments]

    return make


def frame(step: str, result: str) -> Maker:
    def make(size: int) -> Command:
        small_table()
        return python(
            "t = totum.read('t.csv'); e = col('v'); w = when(e < 0).then(0)",
            f"for i in range({size}): {step}",
            f"{result}.collect()",
        )

    return make


def measures(n: int) -> str:
    return f"SELECT k, {each('sum(v+{i})', n)} FROM t GROUP BY k"


def aliases(n: int) -> str:
    return f"FROM t SELECT v*1e0 as a0, {each('a{i}-a{i} as a{j}', n)}"


def views(n: int) -> str:
    steps = each("w{j} AS (SELECT v-v AS v FROM w{i})", n)
    return f"WITH w0 AS (SELECT v FROM t), {steps} SELECT sum(v) FROM w{n}"


def conditions(n: int) -> str:
    return f"SELECT count(*) FROM t WHERE {each('v<>-{i}', n, ' AND ')}"


def sets(n: int) -> str:
    return f"SELECT k, {each('sum(DISTINCT v+{i})', n)} FROM t GROUP BY k"


def shared_filter(n: int) -> str:
    filtered = each("sum(v+{i}) FILTER (p)", n)
    return f"SELECT {each('k>{i}', n, ' AND ')} AS p, {filtered} FROM t GROUP BY k"


def listed(text: str, item: str, joint: str = ",") -> Text:
    return lambda n: text.format(each(item, n, joint))


QUERIES: list[tuple[str, int, Text]] = [
    ("terms of a sum", 2_000, listed("SELECT sum({}) FROM t", "v*{i}", "+")),
    ("terms of an AND", 2_000, conditions),
    ("terms of an OR", 2_000, listed("FROM t WHERE {}", "v=={i}", " OR ")),
    ("members of IN", 10_000, listed("FROM t WHERE v IN ({})", "{i}")),
    ("members of IN, far apart", 5_000, listed("FROM t WHERE v IN ({})", "{i}000000000")),
    ("arms of CASE", 4_000, listed("SELECT CASE v {} END FROM t", "WHEN {i} THEN {j}", " ")),
    ("arguments of coalesce", 3_000, listed("SELECT coalesce({}) FROM t", "v+{i}")),
    ("elements of a list", 2_000, listed("SELECT list_sum([{}]) FROM t", "v+{i}")),
    ("rows of VALUES", 5_000, listed("SELECT * FROM (VALUES {})", "({i},1)")),
    ("outputs", 2_000, listed("SELECT {} FROM t", "v+{i}")),
    ("outputs of one name", 5_000, listed("SELECT {} FROM t", "v")),
    ("aliases, each used twice", 1_000, aliases),
    ("measures", 1_000, measures),
    ("measures with FILTER", 1_000, listed("SELECT {} FROM t", "sum(v) FILTER (v>{i})")),
    ("measures that share a long filter", 300, shared_filter),
    ("measures with DISTINCT", 200, sets),
    ("group keys", 1_000, listed("SELECT {}, count(*) FROM t GROUP BY ALL", "v+{i}")),
    ("sort keys", 1_000, listed("SELECT v FROM t ORDER BY {}", "v+{i}")),
    ("WITH, in a chain", 25, views),
    ("WITH, side by side", 3_000, listed("WITH {} SELECT v FROM w0", "w{i} AS (SELECT v FROM t)")),
]

lower = ask(conditions, "-o", "plan", verb="substrait")

CASES = [
    *(Case(name, size, ask(text)) for name, size, text in QUERIES),
    Case("measures, explained", 1_000, ask(measures, verb="explain")),
    Case(
        "measures of a state", 1_000, then(ask(measures, "-o", "s", verb="partial"), "merge", "s")
    ),
    Case("sets of a state", 50, ask(sets, "-o", "s", verb="partial")),
    Case("terms to Substrait", 2_000, lower),
    Case(
        "terms from Substrait", 1_000, then(lower, "query", "--substrait", "plan", "-t", "t=t.csv")
    ),
    Case("frames: terms of a sum", 2_000, frame("e += i", "t.select(e)")),
    Case("frames: arms of when", 1_000, frame("w = w.when(e == i).then(i)", "t.select(w)")),
    Case("frames: steps", 25, frame("t = t.with_column('v', e - e)", "t")),
]
