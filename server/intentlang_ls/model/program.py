"""A program is a root file with all that it imports, which share one set of namespaces.

Its indexes are updated one declaration at a time. `update` compares the answers that an edit can
alter, before and after, and invalidates the memo keys of those that differ.
"""

from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Hashable, Iterable, Iterator, MutableMapping
from itertools import chain
from typing import NamedTuple

from intentlang_ls.common.graphs import reachable
from intentlang_ls.common.memo import Memo
from intentlang_ls.model.agent import Agent, AgentEdge, apply_overrides, model_id, read_agent
from intentlang_ls.model.agent_graph import AgentGraph, Component
from intentlang_ls.model.behaviour import AgentOutline
from intentlang_ls.model.idempotence import Idempotence, idempotence_of
from intentlang_ls.model.imports import ResolvedImport
from intentlang_ls.model.indexed import Indexed, indexed_values
from intentlang_ls.model.name_search import NameSearch, NearestName, Suggestions
from intentlang_ls.model.references import LOCAL_KINDS
from intentlang_ls.model.schema import NAMED_KINDS
from intentlang_ls.model.source import Declaration, SourceFile
from intentlang_ls.syntax.tree import Node

KindAndName = tuple[str, str]


class ProgramChange(NamedTuple):
    """Tells what an edit did to a program, for the programs that are layered on it."""

    # These are the memo keys whose answers may differ.
    stale: list[Hashable]
    # These names are declared now and were not before, or the reverse.
    came_or_went: list[KindAndName]
    # These are the names of the agents that were removed or added.
    agents: list[str]
    moves_edges: bool


class Program:
    """Answers the questions that rules and editors ask about names and agents.

    Every query tells `memo` what it read, so an edit forgets just the results that it affects. Ask
    the narrowest question: `declares` survives an edit inside the declaration, and `resolve` does
    not.
    """

    def __init__(self, root: SourceFile, project_files: Callable[[], Iterable[SourceFile]]) -> None:
        self.root = root
        # The files of the whole project, for fixes that import one.
        self.project_files = project_files
        self.revision = 0
        self.memo = Memo()
        # Each file has a rank, and a name in a later file shadows that name in an earlier one.
        self.files: dict[SourceFile, int] = {}
        self.members: MutableMapping[Declaration, None] = {}
        # The members for which `memo` holds no result under their own key. They keep their order,
        # since a large program is checked faster in the order in which it lies in memory.
        self.unchecked: dict[Declaration, None] = {}
        self.memo.on_forget = self._note_forgotten
        self.memo.on_unread = self._note_unread
        self._links: dict[SourceFile, dict[str, ResolvedImport]] = {}
        self._complete = True
        self._declared: defaultdict[str, dict[str, list[Declaration]]] = defaultdict(dict)
        self._referrers: dict[KindAndName, dict[str, dict[Declaration, None]]] = {}
        self._mentions: Counter[str] = Counter()
        self._by_value: dict[Indexed, dict[str, dict[Declaration, None]]] = defaultdict(dict)
        self._agents: MutableMapping[Declaration, Agent] = {}
        self._retrying: set[Declaration] = set()
        self._overlays: MutableMapping[Declaration, dict[str, list[Node]]] = {}
        self._search = NameSearch(self._all_names)
        # These are the suggestions that some result in the memo holds.
        self._suggestions = Suggestions()
        self._graph = AgentGraph()

    @property
    def is_complete(self) -> bool:
        """Tells whether every import could be read. If one could not, any name might exist."""
        self.memo.read("complete")
        return self._complete

    @property
    def header(self) -> Declaration | None:
        """Returns the root file's `package` line."""
        self.memo.read("header")
        packages = (each for each in self.root.headers if each.kind == "package")
        return min(packages, key=lambda each: each.order, default=None)

    def resolve_import(self, declaration: Declaration) -> ResolvedImport | None:
        self.memo.read("links")
        return self._links[declaration.file].get(declaration.name)

    def imports(self, file: SourceFile) -> list[Declaration]:
        self.memo.read("imports")
        self.memo.read("links")
        return file.imports

    def declares(self, kind: str, name: str) -> bool:
        self.memo.read(("exists", kind, name))
        return name in self._declared[kind]

    def declares_any(self, kind: str) -> bool:
        self.memo.read(("any", kind))
        return bool(self._declared[kind])

    def declarations(self, kind: str, name: str) -> list[Declaration]:
        """Returns all declarations of this name. The first is the one that references mean."""
        self.memo.read(("declared", kind, name))
        return self._named(kind, name)

    def _named(self, kind: str, name: str) -> list[Declaration]:
        found = self._declared[kind].get(name, [])
        if len(found) > 1:
            self.memo.read("links")
        return found

    def resolve(self, kind: str, name: str) -> Declaration | None:
        found = self.declarations(kind, name)
        return found[0] if found else None

    def names(self, kind: str) -> Collection[str]:
        self.memo.read(("names", kind))
        return self._all_names(kind)

    def first_agent(self) -> str | None:
        """Returns the name that sorts first. Unlike `names`, it survives most changes of a name."""

        def find() -> str | None:
            return min(self._all_names("agent"), default=None)

        return self.memo.get("first agent", find)

    def all(self, kind: str) -> list[Declaration]:
        """Returns what each name of this kind resolves to, in the order of the text."""
        self.memo.read(("all", kind))
        self.memo.read("links")
        found = (same_name[0] for same_name in self._declared[kind].values())
        return sorted(found, key=self.sort_key)

    def sort_key(self, declaration: Declaration) -> tuple[int, tuple[int, int]]:
        return -self.files[declaration.file], declaration.order

    def retrying_agents(self) -> list[Declaration]:
        def in_order() -> list[Declaration]:
            self.memo.read("links")
            return sorted(self._retrying_members(), key=self.sort_key)

        return self.memo.get("retrying", in_order)

    def reaches(self, importer: SourceFile, file: SourceFile) -> bool:
        """Tells whether `importer` is `file` or imports it, directly or not."""

        def imported(each: SourceFile) -> list[SourceFile]:
            return [link.file for link in self._links[each].values() if link.file]

        return file in reachable([importer], imported)

    def names_starting_with(self, kind: str, prefix: str, limit: int) -> list[str]:
        self.memo.read(("names", kind))
        return self._search.starting_with(kind, prefix, limit)

    def nearest(self, kind: str, word: str, excluding: str | None = None) -> str | None:
        """Returns the declared name that an unknown one was most likely meant to be."""
        suggestion = self._search.suggest(kind, word, excluding)
        if self.memo.is_computing:
            self._suggestions.add(suggestion)
        self.memo.read(suggestion)
        return suggestion.match

    def referrers(self, kind: str, name: str, by: str) -> Collection[Declaration]:
        """Returns the declarations of the kind `by` that refer to this name."""
        self.memo.read(("referrers", kind, name, by))
        return self._referring(kind, name, by)

    def _referring(self, kind: str, name: str, by: str) -> Collection[Declaration]:
        by_kind = self._referrers.get((kind, name))
        return by_kind[by].keys() if by_kind and by in by_kind else ()

    def referring_kinds(self, kind: str, name: str) -> Collection[str]:
        self.memo.read(("referring", kind, name))
        return self._referrers.get((kind, name), {}).keys()

    def values_in_use(self, attribute: Indexed) -> Collection[str]:
        """Returns each value of an attribute. It survives an edit that adds or drops none."""
        self.memo.read(("values", attribute))
        return self._by_value[attribute].keys()

    def declarations_with(self, attribute: Indexed, values: Iterable[str]) -> Iterator[Declaration]:
        """Yields the declarations with each value in turn. It depends only on those it has read."""

        def read(value: str) -> str:
            self.memo.read(("with", attribute, value))
            return value

        values = map(read, values) if self.memo.is_computing else values
        return chain.from_iterable(filter(None, map(self._by_value[attribute].get, values)))

    def is_mentioned(self, name: str) -> bool:
        """Tells whether a line with a syntax error holds this word."""
        self.memo.read(("mentioned", name))
        return name in self._mentions

    def agent(self, name: str, environment: Declaration | None = None) -> Agent | None:
        found = self.declarations("agent", name)
        return self.agent_of(found[0], environment) if found else None

    def agent_of(self, declaration: Declaration, environment: Declaration | None = None) -> Agent:
        agent = self._agents[declaration]
        if environment is None:
            return agent
        return apply_overrides(agent, environment, self.overlays(environment).get(agent.name, []))

    def outline(self, name: str, environment: Declaration | None = None) -> AgentOutline | None:
        """Returns an agent's outline. Unlike `agent`, this survives most edits inside the agent."""
        declaration = self._outlined("agent", name)
        return self.agent_of(declaration, environment).outline if declaration else None

    def idempotence(self, skill: str) -> Idempotence | None:
        """Returns whether a skill may run twice, or None where it is not declared."""
        declaration = self._outlined("skill", skill)
        return idempotence_of(declaration) if declaration else None

    def _outlined(self, kind: str, name: str) -> Declaration | None:
        """Resolves a name for a query that reads only the outline of its declaration."""
        self.memo.read(("outline", kind, name))
        found = self._named(kind, name)
        return found[0] if found else None

    def referring_agents(self, name: str) -> set[str]:
        """Returns the agents that name this one. Unlike `referrers`, it survives edits in them."""
        self.memo.read(("callers", name))
        return {each.name for each in self._referring("agent", name, "agent")}

    def callers(self, name: str, environment: Declaration | None = None) -> list[str]:
        """Returns the agents that hand over or fall back to this one, sorted."""
        names = self.referring_agents(name)
        if environment and environment in self.referrers("agent", name, by="environment"):
            names.update(self.overlays(environment))
        return [
            each
            for each in sorted(names)
            if (outline := self.outline(each, environment)) and name in outline.successors
        ]

    def overlays(self, environment: Declaration) -> dict[str, list[Node]]:
        """Returns an environment's overrides, by the name of their agent."""
        self.memo.read(("overlays", environment))
        return self._overlays[environment]

    def environments_of(self, agent: str) -> list[Declaration]:
        """Returns the environments that override an attribute of this agent."""
        referrers = self.referrers("agent", agent, by="environment")
        if not referrers:
            return []
        overriding = (each for each in referrers if self._overlays[each].get(agent))
        return sorted(overriding, key=self.sort_key)

    def edges(self, agent: str) -> tuple[AgentEdge, ...]:
        self.memo.read("edges")
        return self._graph.edges(agent)

    def ranks(self) -> dict[str, int]:
        def of_the_graph() -> dict[str, int]:
            self.memo.read("edges")
            return self._graph.ranks()

        return self.memo.get("ranks", of_the_graph)

    def component(self, agent: str) -> Component | None:
        """Returns the agent's strongly connected component, or None if it is on no cycle."""
        self.memo.read(("component", agent))
        return self._graph.components.get(agent)

    def relink(self, links: dict[SourceFile, dict[str, ResolvedImport]]) -> None:
        """Takes the program's files, by precedence, each with what its imports resolve to."""
        if list(links.items()) == list(self._links.items()):
            return
        removed = [d for file in self.files if file not in links for d in file.declarations]
        added = [d for file in links if file not in self.files for d in file.declarations]
        self._links = links
        self._complete = all(link.file for each in links.values() for link in each.values())
        self.files = {file: rank for rank, file in enumerate(links)}
        self.memo.invalidate(["links", "complete"])
        self.update(removed, added, list(self._contested()))

    def update(
        self,
        removed: list[Declaration],
        added: list[Declaration],
        reordered: Iterable[KindAndName] = (),
    ) -> ProgramChange:
        """Applies an edit. `reordered` holds the names whose precedence may have changed."""
        self.revision += 1
        named = [each for each in (*removed, *added) if each.kind in NAMED_KINDS and each.name]
        names = dict.fromkeys([*((each.kind, each.name) for each in named), *reordered])
        # A program that is only now being filled has nothing to forget.
        is_new = self.revision == 1
        before = {} if is_new else dict(self._summarise(names, removed + added))
        stale: list[Hashable] = [*removed, *{("all", kind) for kind, _ in names}]
        stale += (("overlays", each) for each in removed if each.kind == "environment")
        was_retrying = not self._retrying.isdisjoint(removed)
        for declaration in removed:
            self._remove(declaration)
        for declaration in added:
            self._add(declaration)
        # A name that is declared once, and was not before, is in order as it is.
        for kind, name in names:
            if not is_new or len(self._declared[kind][name]) > 1:
                self._reindex(kind, name)
        if was_retrying or not self._retrying.isdisjoint(added):
            stale.append("retrying")
        if any(each.kind == "import" for each in (*removed, *added)):
            stale.append("imports")
        if any(each.kind == "package" for each in (*removed, *added)):
            stale.append("header")
        came_or_went = []
        if before:
            for key, value in self._summarise(names, removed + added):
                if value is None or before[key] != value:
                    stale.append(key)
                    if key[0] == "exists":
                        came_or_went.append((key[1], key[2]))
                    elif key[0] == "in use":
                        stale.append(("values", key[1]))
        for kind, name in came_or_went:
            stale.append(("names", kind))
            self._follow_name(kind, name)
            self._review_suggestions(kind, name)
        self._review_first_agent(came_or_went)
        agents = [name for kind, name in names if kind == "agent"]
        moved = self._update_graph(agents)
        self.memo.invalidate([*stale, *moved])
        return ProgramChange(stale, came_or_went, agents, moves_edges=bool(moved))

    def _all_names(self, kind: str) -> Collection[str]:
        return self._declared[kind].keys()

    def _retrying_members(self) -> Iterable[Declaration]:
        return self._retrying

    def _contested(self) -> Iterator[KindAndName]:
        """Yields the names whose meaning depends on the order of the files."""
        for kind, declared in self._declared.items():
            yield from ((kind, name) for name, found in declared.items() if len(found) > 1)

    def _note_forgotten(self, key: Hashable) -> None:
        if isinstance(key, Declaration) and key in self.members:
            self.unchecked[key] = None

    def _note_unread(self, key: Hashable) -> None:
        if isinstance(key, NearestName):
            self._suggestions.discard(key)

    def _summarise(
        self, names: Iterable[KindAndName], declarations: list[Declaration]
    ) -> Iterator[tuple[tuple[str, ...], object]]:
        """Yields each memo key that a change may alter, with its present answer.

        The answer is None for a key that every such change alters.
        """
        for kind, name in names:
            yield ("declared", kind, name), None
            yield ("exists", kind, name), name in self._declared[kind]
            yield ("any", kind), bool(self._declared[kind])
            declared = self._declared[kind].get(name, ())
            if kind == "agent":
                yield ("outline", kind, name), [self._agents[each].outline for each in declared]
            elif kind == "skill":
                yield ("outline", kind, name), list(map(idempotence_of, declared))
        callees = {
            name
            for declaration in declarations
            if declaration.kind == "agent"
            for kind, name in targets_of(declaration)
            if kind == "agent"
        }
        for name in callees:
            referrers = self._referrers.get(("agent", name), {}).get("agent", ())
            yield ("callers", name), {each.name for each in referrers}
        for declaration in declarations:
            for target in targets_of(declaration):
                yield ("referrers", *target, declaration.kind), None
                yield ("referring", *target), set(self._referrers.get(target, ()))
            for attribute, value in indexed_values(declaration):
                yield ("with", attribute, value), None
                yield ("in use", attribute, value), value in self._by_value[attribute]
            for word in declaration.mentioned_words():
                yield ("mentioned", word), word in self._mentions

    def _add(self, declaration: Declaration) -> None:
        self.members[declaration] = self.unchecked[declaration] = None
        kind, name = declaration.kind, declaration.name
        if kind in NAMED_KINDS and name:
            self._declared[kind].setdefault(name, []).append(declaration)
        for target in targets_of(declaration):
            self._referrers.setdefault(target, {}).setdefault(kind, {})[declaration] = None
        for attribute, value in indexed_values(declaration):
            self._by_value[attribute].setdefault(value, {})[declaration] = None
        if declaration.damaged:
            self._mentions.update(declaration.mentioned_words())
        if kind == "agent":
            agent = self._agents[declaration] = read_agent(declaration)
            if agent.on_error.value == "retry":
                self._retrying.add(declaration)
        elif kind == "environment":
            overlays = self._overlays[declaration] = {}
            for overlay in declaration.node.all("overlay"):
                if overlay.values[0].text == "agent":
                    overlays.setdefault(overlay.values[1].value, []).extend(overlay.all("override"))

    def _remove(self, declaration: Declaration) -> None:
        del self.members[declaration]
        self.unchecked.pop(declaration, None)
        kind = declaration.kind
        for target in targets_of(declaration):
            by_kind = self._referrers[target]
            del by_kind[kind][declaration]
            if not by_kind[kind]:
                del by_kind[kind]
            if not by_kind:
                del self._referrers[target]
        for attribute, value in indexed_values(declaration):
            by_value = self._by_value[attribute]
            del by_value[value][declaration]
            if not by_value[value]:
                del by_value[value]
        if declaration.damaged:
            self._mentions -= Counter(declaration.mentioned_words())
        self._retrying.discard(declaration)
        self._agents.pop(declaration, None)
        self._overlays.pop(declaration, None)

    def _reindex(self, kind: str, name: str) -> None:
        found = [each for each in self._declared[kind][name] if each in self.members]
        if len(found) > 1:
            found.sort(key=self.sort_key)
        self._declared[kind][name] = found
        if not found:
            del self._declared[kind][name]

    def _review_suggestions(self, kind: str, name: str) -> None:
        """Forgets the suggestions that a name which has just come or gone may alter."""
        stale = self._search.within_reach(kind, name, self._suggestions)
        for each in stale:
            self._suggestions.discard(each)
        self.memo.invalidate(stale)

    def _review_first_agent(self, came_or_went: list[KindAndName]) -> None:
        """Forgets which agent sorts first, if one of these names may change that."""
        names = [name for kind, name in came_or_went if kind == "agent"]
        if names and "first agent" in self.memo:
            first = self.first_agent()
            if first is None or min(names) <= first:
                self.memo.invalidate(["first agent"])

    def _follow_name(self, kind: str, name: str) -> None:
        """Follows a name of this program's own files that has just come or gone."""
        self._search.follow(kind, name)

    def _update_graph(self, agents: list[str]) -> list[Hashable]:
        changed = {}
        for name in agents:
            agent = self.agent(name)
            edges = agent.edges if agent else ()
            if edges != self._graph.edges(name):
                changed[name] = edges
        if not changed:
            return []
        moved = self._graph.update(changed, lambda name: bool(self.referring_kinds("agent", name)))
        return ["edges", *(("component", name) for name in moved)]


def targets_of(declaration: Declaration) -> set[KindAndName]:
    """Returns what a declaration refers to. A model counts by its identity, however it is spelt."""
    return {
        (each.kind, model_id(each.name) if each.kind == "model" else each.name)
        for each in declaration.references
        if each.kind not in LOCAL_KINDS
    }
