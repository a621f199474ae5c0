// Lists the text and controls that a reader of this screen would lose. Evaluated in the page by screens.py.
() => {
  const SLACK = 2;
  const BOXES = ".panel, .button, .choice, .notice, .role-rules, .team, .tile, .payouts li, .dialog-body, .lane, .rack";
  const scope = document.querySelector("dialog[open]") ?? document.body;
  const faults = new Set();
  const report = (element, fault) => faults.add(`${fault}: ${element.textContent.trim().slice(0, 30) || element.outerHTML.slice(0, 60)}`);

  function check(element, box) {
    for (let around = element; around !== document.body; around = around.parentElement) {
      const style = getComputedStyle(around);
      const edge = around.getBoundingClientRect();
      const outAcross = box.left < edge.left - SLACK || box.right > edge.right + SLACK;
      // A long name may end in an ellipsis, as long as it can still be told from the others.
      if (style.textOverflow === "ellipsis" && element.closest("bdi")) {
        if (outAcross && edge.width < 2.5 * parseFloat(style.fontSize)) report(element, "name cut to nothing");
        box = edge;
      } else if (around.matches(".sideways")) {
        box = edge;
      } else if (outAcross && (style.overflowX !== "visible" || around.matches(BOXES))) {
        return report(element, "clipped");
      } else if (style.overflowY !== "visible" && around !== scope && box.top + box.height * 0.7 > edge.bottom) {
        return report(element, "cut off below");
      }
      if (around === scope) break;
    }
    if (box.left < -SLACK || box.right > innerWidth + SLACK) report(element, "off the screen");
  }

  const forScreenReaders = (element) => element && (getComputedStyle(element).clipPath !== "none" || forScreenReaders(element.parentElement));
  const shown = (element) => element.checkVisibility({ visibilityProperty: true }) && !element.closest("svg, option") && !forScreenReaders(element);
  const texts = document.createTreeWalker(scope, NodeFilter.SHOW_TEXT);
  const range = document.createRange();
  while (texts.nextNode()) {
    const element = texts.currentNode.parentElement;
    if (!texts.currentNode.data.trim() || !shown(element) || element.matches("rt")) continue;
    range.selectNodeContents(texts.currentNode);
    check(element, range.getBoundingClientRect());
    if (parseFloat(getComputedStyle(element).fontSize) < 9.5) report(element, "too small to read");
  }
  for (const control of scope.querySelectorAll("button, input, select, a.button")) {
    if (shown(control)) check(control, control.getBoundingClientRect());
  }
  for (const block of scope.querySelectorAll("p, li, h1, h2, h3, legend, th, label")) {
    const { width, height } = block.getBoundingClientRect();
    const em = parseFloat(getComputedStyle(block).fontSize);
    if (shown(block) && !block.querySelector("figure") && block.textContent.trim().length > 20 && width < 8 * em && height > 5.5 * em) report(block, "squeezed into a column");
  }
  if (document.documentElement.scrollWidth > innerWidth) faults.add("wider than the screen");
  return [...faults];
}
