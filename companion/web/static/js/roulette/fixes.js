// Sends corrections to the round's bets. Those made in one visit to "Fix bets" are undone together.

import { post } from "../api.js";

let fixedInDialog = false;

async function send(control, more = {}) {
  const inDialog = Boolean(control.closest("#fix"));
  const sent = await post("/roulette/fix", { ...JSON.parse(control.dataset.fixBet), ...more, joins: inDialog && fixedInDialog });
  fixedInDialog ||= inDialog && Boolean(sent);
  return sent;
}

document.addEventListener("click", ({ target }) => {
  const button = target.closest("button[data-fix-bet]");
  if (button) send(button);
  else if (target.closest("#open-fix")) fixedInDialog = false;
});

document.addEventListener("change", async ({ target }) => {
  if (!target.matches("select[data-fix-bet]") || (await send(target, { value: JSON.parse(target.value) }))) return;
  for (const option of target.options) option.selected = option.defaultSelected;
});
