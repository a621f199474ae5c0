// Settles moves in doubt. Where the later moves would no longer fit, it offers to correct the counts instead.

import { post } from "./api.js";
import { startAfresh } from "./counts.js";

const SETTLE = "/camera/settle";

let misfitAt;

function settleDoubt(verdict) {
  post(SETTLE, verdict, {
    later_moves() {
      misfitAt = verdict.position;
      document.getElementById("misfit").showModal();
    },
  });
}

async function adjustInstead() {
  for (const dialog of document.querySelectorAll("#misfit, #doubts")) dialog.close();
  if (!(await post(SETTLE, { position: misfitAt }))) return;
  startAfresh();
  document.getElementById("adjust").showModal();
}

document.addEventListener("click", ({ target }) => {
  const control = target.closest("[data-settle]");
  if (control) settleDoubt(JSON.parse(control.dataset.settle));
  else if (target.closest("#adjust-instead")) adjustInstead();
});

document.addEventListener("submit", (event) => {
  const form = event.target;
  if (!form.matches(".doubted-cards")) return;
  event.preventDefault();
  const cards = [...new FormData(form).values()].map(Number);
  settleDoubt({ position: Number(form.dataset.position), move: { type: "reveal", cards } });
});
