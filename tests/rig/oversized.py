"""YAML that is valid or nearly so, and that no loader survives."""


def _tenfold(first, form):
    levels = (f"a{level}: &a{level} " + form.format(",".join([f"*a{level - 1}"] * 10)) for level in range(1, 10))
    return "\n".join([f"a0: &a0 {first}", *levels])


YAML = {
    "aliases": _tenfold("[x]", "[{}]") + "\ntags: *a9",
    "merges": _tenfold("{x: y}", "{{<<: [{}]}}"),
    "long aliases": f"a: &a {'x' * 30_000}\nb: [{','.join(['*a'] * 10_000)}]",
    "circle": "a: &a [*a]",
    "chain": "a0: &a0 [x]\n" + "\n".join(f"a{n}: &a{n} [*a{n - 1}]" for n in range(1, 2000)),
    "brackets": "a: " + "[" * 100_000 + "]" * 100_000,
    "braces": "a: " + "{a: " * 20_000,
    "dashes": "a:\n" + "- " * 40_000 + "x",
}
