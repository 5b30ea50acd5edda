// The dialog in which an undo or a revocation is shown before it is done.

import { get, post } from "./api.js";

const dialog = document.querySelector("dialog");
const content = document.querySelector("#dialog-content");
// Counts what has been asked for, so that a late answer cannot replace a newer one.
let turn = 0;

// Returns whether the answer is still wanted.
async function show(asking) {
  const mine = ++turn;
  content.replaceChildren();
  content.ariaBusy = "true";
  dialog.showModal();
  content.focus();
  const answer = await asking;
  if (mine !== turn) return false;
  content.innerHTML = answer.text;
  content.ariaBusy = "false";
  return true;
}

export function preview(address) {
  return show(get(address));
}

// What came of it is shown even if the dialog has been closed meanwhile.
export async function confirm(form) {
  if (await show(post(form.dataset.submit, form))) dialog.showModal();
}

export function close() {
  dialog.close();
}
