const SHOWN_MS = 6000;

const shelf = document.getElementById("toasts");

/** Shows one short message for a few seconds, in place of the last. */
export function toast(text) {
  const message = document.createElement("p");
  message.className = "toast";
  message.textContent = text;
  // An open dialog covers everything outside it.
  (document.querySelector("dialog[open]") ?? document.body).append(shelf);
  shelf.replaceChildren(message);
  setTimeout(() => message.remove(), SHOWN_MS);
}
