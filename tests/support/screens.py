"""Checks that hold for every screen."""

from functools import cache

from axe_playwright_python.sync_playwright import Axe

_SMALL_TARGETS = """() => {
    const scope = document.querySelector("dialog[open]") ?? document;
    const controls = scope.querySelectorAll("button, select, summary, input, a.button");
    const targets = [...controls].map((control) => control.closest("label") ?? control);
    return targets
        .filter((target) => target.checkVisibility() && !target.matches(".visually-hidden"))
        .map((target) => [target, target.getBoundingClientRect()])
        .filter(([, box]) => Math.min(box.width, box.height) < 47.5)
        .map(([target]) => target.outerHTML.slice(0, 100));
}"""

_OUT_OF_TAB_ORDER = """() => {
    const controls = document.querySelectorAll("[data-move], [data-post], [data-open], [role=button], a[href], button");
    return [...controls]
        .filter((control) => control.checkVisibility() && !control.disabled && control.tabIndex < 0)
        .map((control) => control.outerHTML.slice(0, 100));
}"""


def small_targets(page):
    """Controls under 48 px either way."""
    return page.evaluate(_SMALL_TARGETS)


def unreachable_by_keyboard(page):
    return page.evaluate(_OUT_OF_TAB_ORDER)


def serious_violations(page, *rules):
    """What axe-core rates serious or critical: under all its rules, or only those named."""
    if not page.evaluate("'axe' in window"):
        page.evaluate(_axe_source())
    options = {"resultTypes": ["violations"], **({"runOnly": list(rules)} if rules else {})}
    violations = page.evaluate("async (options) => (await axe.run(options)).violations", options)
    return [
        f"{violation['id']}: {node['html'][:120]}"
        for violation in violations
        if violation["impact"] in ("serious", "critical")
        for node in violation["nodes"]
    ]


@cache
def _axe_source():
    return Axe().axe_script
