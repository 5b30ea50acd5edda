// The list of requests. A card keeps its place until the owner leaves the page, even once it is
// settled, and a button that appears or moves is out of use for a moment. So a click cannot land on
// a request for which it was not meant.

import { notice, post } from "./api.js";

const MILLISECONDS_TO_NOTICE = 800;
const GONE = "This request no longer waits. It was decided elsewhere, has lapsed, or its grant has ended.";
const NEW_FORM = "Not done yet: Google asks too. Read its question, pick a choice, and approve again.";
const CHANGED = "This request has changed and still waits. Read it again before you decide.";

const openCards = () => [...document.querySelectorAll(".request:not(.settled)")];
const box = (card) => card.querySelector("[data-select]");
const outcome = (card) => card.querySelector(".outcome");
const selected = () => openCards().filter((card) => box(card).checked);
// The cards whose decision is on its way, and those whose outcome says why they may have gone.
const busy = new Set();
const explained = new Set();

function enable(card, isEnabled, controls = "button, [data-select]") {
  const isUsable = isEnabled && !busy.has(card) && !card.classList.contains("settled");
  for (const control of card.querySelectorAll(controls)) control.disabled = !isUsable;
}

function holdBack(card, controls) {
  enable(card, false, controls);
  setTimeout(() => enable(card, true, controls), MILLISECONDS_TO_NOTICE);
  return card;
}

function settle(card) {
  const footer = card.querySelector("footer");
  footer.style.minHeight = `${footer.offsetHeight}px`;
  card.classList.add("settled");
  box(card).checked = false;
  for (const control of card.elements) control.disabled = true;
}

// While this holds, a list of requests can be older than what the cards know.
export const isDeciding = () => busy.size > 0;

// For a page that is about to be shown: a decision that is on its way keeps its card.
export function keepBusyCards(page) {
  for (const card of busy) page.getElementById(card.id)?.remove();
  page.querySelector("#requests")?.prepend(...busy);
}

// Brings the cards that are shown in line with a fresh page.
export function merge(page) {
  const list = document.querySelector("#requests");
  const fresh = new Map([...page.querySelectorAll(".request")].map((card) => [card.id, card]));
  const places = openCards().map((card) => [card, card.offsetTop]);
  for (const card of [...list.children]) {
    const now = fresh.get(card.id);
    fresh.delete(card.id);
    const isSettled = card.classList.contains("settled");
    const isChanged = now && now.dataset.shown !== card.dataset.shown;
    if (!now && !isSettled) {
      settle(card);
      if (!explained.has(card)) outcome(card).replaceChildren(notice("warn", GONE));
    } else if (isChanged || (now && isSettled)) {
      outcome(now).append(notice("warn", isChanged && now.querySelector(".google") ? NEW_FORM : CHANGED));
      const hadFocus = card.contains(document.activeElement);
      card.replaceWith(holdBack(now));
      if (hadFocus) outcome(now).focus({ preventScroll: true });
    }
  }
  explained.clear();
  list.append(...[...fresh.values()].map((card) => holdBack(card)));
  for (const [card, top] of places) if (Math.abs(card.offsetTop - top) > 8) holdBack(card, "button");
  showSelection();
}

export function showSelection(changed) {
  const all = document.querySelector("#select-all");
  if (changed === all) for (const card of openCards()) box(card).checked = all.checked && !box(card).disabled;
  const count = selected().length;
  all.checked = count > 0 && count === openCards().length;
  for (const button of document.querySelectorAll("[data-several]")) {
    button.disabled = count === 0;
    button.textContent = [button.textContent.split(" ")[0], count, "selected"].filter(Boolean).join(" ");
  }
}

// Decides each card by itself, in turn, and gives a notice on them all. The broker runs a request
// once, and only as it was shown.
export async function decide(verb, cards = selected()) {
  // Taken now, since a choice that is changed while earlier cards run was not the one approved.
  const fields = cards.map((card) => new URLSearchParams([["id", card.id], ["shown", card.dataset.shown], ...new FormData(card)]));
  for (const card of cards) {
    busy.add(card);
    enable(card, false);
    box(card).checked = false;
    outcome(card).replaceChildren(notice("", verb === "approve" ? "Approving…" : "Denying…"));
  }
  showSelection();
  if (cards[0]) outcome(cards[0]).focus({ preventScroll: true });
  let done = 0;
  for (const [index, card] of cards.entries()) {
    outcome(card).innerHTML = (await post(`${verb}?${fields[index]}`)).text;
    busy.delete(card);
    explained.add(card);
    if (outcome(card).querySelector(".bad, .empty")) {
      enable(card, true);
    } else {
      settle(card);
      done++;
    }
  }
  if (done === cards.length) return notice("good", `All ${done} are decided.`);
  return notice("warn", `${cards.length - done} of ${cards.length} did not go through. Their cards say why.`);
}
