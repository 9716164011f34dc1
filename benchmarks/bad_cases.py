"""Programs that tempt an algorithm to take quadratic time. Each grows in step with `size`."""

from benchmarks.programs import program
from tests.support.texts import HEADER, agent, falls_back, retries


def realistic(size: int) -> str:
    return program(10 * size)


def cycle(size: int) -> str:
    return HEADER + "".join(falls_back(f"a{n}", f"a{(n + 1) % size}") for n in range(size))


def chain(size: int) -> str:
    links = (falls_back(f"a{n}", f"a{n + 1}", model=f"p{n}/m") for n in range(size))
    return HEADER + "".join(links) + agent(f"a{size}")


def misspelt_names(size: int) -> str:
    return HEADER + "".join(falls_back(f"helper-{n}", f"hepler-{n + 1}") for n in range(size))


def environments(size: int) -> str:
    """Each redirects the fallback of one agent in a long chain."""
    overrides = (
        f'environment "e{n}" {{\n  agent "a{n}" {{\n    fallback "a{n + 2}"\n  }}\n}}\n'
        for n in range(0, size, 20)
    )
    return chain(size) + "".join(overrides)


def web(size: int, *, closed: bool = False) -> str:
    """Every agent retries, and delegates to the next ten."""

    def rules(number: int) -> list[str]:
        targets = (n % size for n in range(number + 1, number + 11) if closed or n < size)
        return [f'delegate to agent "a{n}" when "w{n}"' for n in targets]

    return HEADER + "".join(retries(f"a{n}", 1, *rules(n)) for n in range(size))


def endless_retries(size: int) -> str:
    return HEADER + retries("a0", size * 100_000)


def long_pipeline(size: int) -> str:
    steps = (f'  step "s{n + 1}" {{ agent "a0" depends_on ["s{n}"] }}\n' for n in range(size))
    first = '  step "s0" { agent "a0" }\n'
    return f'{HEADER}{agent("a0")}pipeline "p" {{\n{first}{"".join(steps)}}}\n'


def syntax_errors(size: int) -> str:
    slips = ('model = "m"', 'timeout "5s', "validate {", "max_retrys 2")
    return HEADER + "".join(agent(f"a{n}", slips[n % len(slips)]) for n in range(size))
