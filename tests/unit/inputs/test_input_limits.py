"""Input that would use unlimited time or memory is refused, and input just within the limits is read."""

import sys

import pytest

from labrig.errors import InputError
from labrig.inputs import bounds
from labrig.site.site import Site

ALIAS_BOMB = "a0: &a0 [x, x]\n" + "".join(f"a{n}: &a{n} [*a{n - 1}, *a{n - 1}, *a{n - 1}]\n" for n in range(1, 40))
MERGE_BOMB = "a0: &a0 {x: 1}\n" + "".join(f"a{n}: &a{n} {{<<: [*a{n - 1}, *a{n - 1}]}}\n" for n in range(1, 40))
DOUBLING = "".join(f"a{n}: '{{{{ a{n + 1} ~ b{n + 1} }}}}'\nb{n}: '{{{{ a{n} }}}}'\n" for n in range(40))
VARIABLES, TOO_MUCH = "group_vars/all.yml", "at most 10,000,000 characters"


def nested_groups(depth):
    return "".join(f"[g{n}:children]\ng{n + 1}\n" for n in range(1, depth)) + f"[g{depth}]\nws"


def checked(folder, name, text):
    folder.write(name, text)
    site = Site(folder.root)
    site.check(["localhost"])
    return site


@pytest.mark.skipif(sys.platform != "linux", reason="it needs ulimit")
@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("inventory/a.ini", "ws[0:99999999]", "a.ini:1: ws[0:99999999]: expected at most 100,000 hosts"),
        (VARIABLES, ALIAS_BOMB, "all.yml:13: expected at most 2,000,000 values"),
        (VARIABLES, "llama_cpp_ref: \"{{ ('a' * 10 ** 5) * 10 ** 5 }}\"", TOO_MUCH),
    ],
    ids=["range", "aliases", "Jinja"],
)
def test_oversized_input_is_refused_under_a_memory_cap(folder, name, text, message):
    folder.write(name, text)
    capped = ("-c", 'ulimit -v 400000; exec "$0" check', f"{sys.prefix}/bin/labrig")
    assert message in folder.run("/bin/sh", *capped, expect=2).stderr


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        (VARIABLES, lambda: "#" * (33 << 20), "all.yml: expected a file of at most 32 MB"),
        (VARIABLES, lambda: f"a: &a {'x' * 10**6}\nb: [{'*a, ' * 40}]", "all.yml:2: .* 32 MB in a file, with its"),
        (VARIABLES, lambda: MERGE_BOMB, "with its aliases written out"),
        ("labrig.lock", lambda: ALIAS_BOMB, "labrig.lock:13: expected at most 2,000,000 values"),
        (VARIABLES, lambda: "a: " + "[" * 500, "all.yml:1: expected at most 100 levels"),
        (VARIABLES, lambda: "a:\n" + "- " * 10**5, "all.yml:2: expected at most 100 levels"),
        (VARIABLES, lambda: f"a: &a {'[' * 60}{']' * 60}\nb: {'[' * 60}*a{']' * 60}", "all.yml:2: .* 100 levels"),
        (VARIABLES, lambda: f"stack: '{'[' * 500}'", "all.yml:1: expected at most 100 levels"),
        (VARIABLES, lambda: f"keep_generations: {'9' * 5000}", "expected a whole number"),
        (VARIABLES, lambda: f"wheelhouse: {'x' * 5000}", "does not exist"),
        (VARIABLES, lambda: DOUBLING + "a40: x\nb40: y\nllama_cpp_ref: '{{ a0 }}'", TOO_MUCH),
        (
            VARIABLES,
            lambda: "".join(f"a{n}: '{{{{ a{n + 1} }}}}'\n" for n in range(500)) + "stack: '{{ a0 }}'",
            "expected stack to go through at most 100 variables",
        ),
        ("inventory/a.ini", lambda: "ws[0:9999][0:9999]", "at most 100,000 hosts"),
        ("inventory/a.ini", lambda: "ws[0:" + "9" * 900 + "]", "at most 100,000 hosts"),
        ("inventory/a.ini", lambda: "a[1:60000]\nb[1:60000]", "a.ini:2: expected at most 100,000 hosts"),
        ("inventory/a.ini", lambda: "a[1:9999] " + " ".join(f"v{n}=1" for n in range(300)), "ranges written out"),
        ("inventory/a.ini", lambda: "x" * 2000 + "[1:99999]", "a host's name of at most 1,000 characters"),
        ("inventory/a.ini", lambda: "ws a=" + "x" * 10**6, "a.ini:1: expected a line of at most 100,000"),
        ("inventory/a.ini", lambda: f"ws a={'[' * 150}{']' * 150}", "a.ini:1: expected at most 100 levels"),
        ("inventory/a.ini", lambda: nested_groups(5000), "a.ini:200: g101: expected at most 100 levels of groups"),
    ],
)
def test_input_past_a_limit_is_refused(folder, name, text, message):
    with pytest.raises(InputError, match=message):
        checked(folder, name, text())


def test_input_at_a_limit_is_read(folder):
    folder.write("inventory/a.ini", nested_groups(bounds.DEPTH) + "\nrack[2:99999]")
    site = checked(folder, VARIABLES, f"a: {'[' * 99}{']' * 99}")
    assert (len(site.inventory.hosts), len(site.inventory.groups_of("ws"))) == (bounds.HOSTS, bounds.DEPTH)


def rendered(folder, template):
    site = checked(folder, VARIABLES, {"ports": {"localhost": 8}, "words": ["a", "b"], "llama_cpp_ref": template})
    return site.settings("localhost")["llama_cpp_ref"]


@pytest.mark.parametrize(
    "template",
    [
        "{{ 9 ** (9 ** 9) }}",
        "{{ [1] * 10 ** 10 }}",
        "{{ 10 ** 10 * 'a' }}",
        "{{ '%9999999999d' % 1 }}",
        "{{ '%*d' % (10 ** 10, 1) }}",
        "{{ '%.9999999999f' | format(1) }}",
        "{{ '{:9999999999}'.format(1) }}",
        "{{ '{:{}}'.format(1, '9999999999') }}",
        "{{ 'a'.ljust(10 ** 10) }}",
        "{{ 'a' | center(10 ** 10) }}",
        "{{ words | map('indent', width=10 ** 10, first=true) | first }}",
        "{{ words | slice(10 ** 10) | first }}",
        "{{ 1 | round(10 ** 10, 'ceil') }}",
        "{{ ('a' * 10 ** 5) | replace('a', 'b' * 10 ** 5) }}",
        "{{ ('a' * 10 ** 5).join(range(99999) | map('string')) }}",
        "{{ '\"'" + " | tojson" * 40 + " }}",
        "{% for a in range(99999) %}{% for b in range(99999) %}{% endfor %}{% endfor %}",
        "{% for a in range(9999) %}" + "x" * 9999 + "{% endfor %}",
        "{% set n = namespace(a='a') %}{% for _ in range(99) %}{% set n.a = n.a ~ n.a %}{% endfor %}",
        "{% set n = namespace(a=2) %}{% for _ in range(99) %}{% set n.a = n.a * n.a %}{% endfor %}",
        "{% set n = namespace(a=1) %}{% for _ in range(99) %}{% set n.a = namespace(x=n.a, y=n.a) %}{% endfor %}",
        "{% macro f(n) %}{{ f(n - 1) ~ f(n - 1) if n }}{% endmacro %}{{ f(40) }}",
    ],
    ids=lambda template: template[:60],
)
def test_a_template_that_needs_too_much_time_or_memory_is_refused(folder, template):
    with pytest.raises(bounds.TooLarge, match=rf"(?s)all\.yml:1: llama_cpp_ref: cannot render .* {TOO_MUCH}"):
        rendered(folder, template)


@pytest.mark.parametrize(
    ("template", "value"),
    [
        ("{{ '%s-%03d' % (words[0], 7) }}", "a-007"),
        ("{{ '{}.{:>3}'.format(words[1:][0], 1700000000) }}", "b.1700000000"),
        ("{{ 'v%d' | format(1700000000) }}", "v1700000000"),
        ("{{ words | map('upper') | join('-') | replace('-', '+') }}", "A+B"),
        ("{{ 2 ** 34 // 1024 * 1.5 }}", "25165824.0"),
        ("{{- ports[inventory_hostname] ~ '=' * 2 -}}", "8=="),
        ("{% for n, word in [(1, 'x'), (2, 'y')] if n %}{{ loop.index }}{{ word }}{% endfor %}", "1x2y"),
        ("{% macro m(a=1) %}{{ a }}{{ caller() }}{% endmacro %}{% call m() %}b{% endcall %}", "1b"),
        ("{% set a | upper %}x{% endset %}{% filter lower %}{{ a }}Y{% endfilter %}", "xy"),
        ("{{ 'set' if missing is defined else missing.deeper | default('unset') if false else 'no' }}", "no"),
    ],
)
def test_ordinary_templates_are_rendered(folder, template, value):
    assert rendered(folder, template) == value
