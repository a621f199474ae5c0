// Keeps what has been entered in a form through a look at the rules, a change of language or a reload.

// A café's next party must not find the last one's names.
const KEPT_MS = 30 * 60 * 1000;

const key = `draft:${location.pathname}`;

function cameBack() {
  const from = document.referrer && new URL(document.referrer).pathname;
  const how = performance.getEntriesByType("navigation")[0]?.type;
  return how === "reload" || how === "back_forward" || from === location.pathname || from.startsWith("/rules/");
}

function fill(form, values) {
  for (const field of form.querySelectorAll("[name]")) {
    if (field.matches("[type=radio], [type=checkbox]")) field.checked = values[field.name] === field.value;
    else field.value = values[field.name] ?? field.value;
  }
}

function valuesOf(form) {
  const fields = [...form.querySelectorAll("[name]")].filter((field) => field.checked || !field.matches("[type=radio], [type=checkbox]"));
  return Object.fromEntries(fields.map((field) => [field.name, field.value]));
}

/** Says whether the form was filled from a draft. */
export function keepDraft(form) {
  // Browsers may refuse storage, and then there is no draft.
  let storage;
  try {
    storage = sessionStorage;
  } catch {
    return false;
  }
  const draft = JSON.parse(storage.getItem(key));
  const restored = Boolean(draft) && cameBack() && Date.now() - draft.saved < KEPT_MS;
  storage.removeItem(key);
  if (restored) fill(form, draft.values);

  let sent = false;
  form.addEventListener("submit", () => (sent = true));
  window.addEventListener("pagehide", () => sent || storage.setItem(key, JSON.stringify({ saved: Date.now(), values: valuesOf(form) })));
  return restored;
}
