// Sends taps to the server, with the revision they were made against.

import { settle } from "./guard.js";
import { toast } from "./toast.js";

const TIMEOUT_MS = 15000;

/**
 * Resolves to the server's JSON answer, or to null after telling the player what went wrong.
 * `refusals` has a function for each error code that the caller tells in its own way.
 */
export async function post(url, body = {}, refusals = {}) {
  const revision = document.getElementById("board")?.dataset.revision;
  if (revision) settle();
  let response;
  try {
    response = await postQuietly(url, revision ? { revision: Number(revision), ...body } : body);
  } catch {
    toast(document.body.dataset.unreachable);
    return null;
  }
  const answer = await response.json().catch(() => ({}));
  if (response.ok) return answer;
  if (response.status === 401) location.reload();
  else if (answer.error in refusals) refusals[answer.error]();
  else toast(answer.message ?? document.body.dataset.unreachable);
  return null;
}

export function postQuietly(url, body) {
  return fetch(url, {
    method: "POST",
    headers: { "Content-Type": "application/json", Accept: "application/json" },
    body: JSON.stringify(body),
    signal: AbortSignal.timeout?.(TIMEOUT_MS),
  });
}

export function sendMove(move) {
  return post("/api/moves", { move });
}
