"""No module of the crate imports another that imports it, at any level."""

import re
from collections import defaultdict
from graphlib import TopologicalSorter

from harness import ROOT


def imports(path):
    """Each `use` of the crate's own code, as the parts of a path from its root."""
    module = path.relative_to(ROOT / "src").with_suffix("").parts
    module = module[:-1] if module[-1] == "mod" else module
    code = path.read_text().split("#[cfg(test)]\nmod tests {")[0]
    for start, stem, names in re.findall(r"use (crate|super)::((?:\w+::)*)\{?([^;]*?)\}?;", code):
        base = (module[:-1] if start == "super" else ()) + tuple(stem.split("::")[:-1])
        for name in re.findall(r"\w+", names):
            yield module, (*base, name)


def test_there_are_no_import_circles():
    needs = defaultdict(set)
    for path in (ROOT / "src").rglob("*.rs"):
        for user, used in imports(path):
            # The two are compared where their paths part.
            for depth, (ours, theirs) in enumerate(zip(user, used, strict=False)):
                if ours != theirs:
                    needs[user[: depth + 1]].add(used[: depth + 1])
                    break
    order = list(TopologicalSorter(needs).static_order())
    assert order.index(("inventory",)) < order.index(("api",)) < order.index(("server",))
