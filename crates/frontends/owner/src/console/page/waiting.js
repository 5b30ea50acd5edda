// The list of requests. A card keeps its place until the owner leaves the page, even once it is
// settled, so that no other request's button ever slides under a click.

import { notice, post } from "./api.js";

// How long the buttons of a card that has just appeared or changed stay out of use.
const MILLISECONDS_TO_NOTICE = 800;

const openCards = () => [...document.querySelectorAll(".request:not(.settled)")];
const box = (card) => card.querySelector("[data-select]");
const selected = () => openCards().filter((card) => box(card).checked && !card.dataset.busy);

function setBusy(card, isBusy) {
  card.dataset.busy = isBusy ? "true" : "";
  for (const control of card.querySelectorAll("button, [data-select]")) control.disabled = isBusy;
}

function settle(card) {
  const footer = card.querySelector("footer");
  footer.style.minHeight = `${footer.offsetHeight}px`;
  card.classList.add("settled");
  box(card).checked = false;
  for (const control of card.elements) control.disabled = true;
}

function bringIn(card) {
  setBusy(card, true);
  setTimeout(() => setBusy(card, false), MILLISECONDS_TO_NOTICE);
  return card;
}

// Brings the cards that are shown in line with a fresh page.
export function merge(page) {
  const list = document.querySelector("#requests");
  const fresh = new Map([...page.querySelectorAll(".request")].map((card) => [card.id, card]));
  for (const card of [...list.children]) {
    const now = fresh.get(card.id);
    fresh.delete(card.id);
    const isSettled = card.classList.contains("settled");
    if (card.dataset.busy || (!now && isSettled)) continue;
    const outcome = card.querySelector(".outcome");
    if (!now) {
      settle(card);
      if (!card.dataset.justDecided) {
        outcome.replaceChildren(notice("warn", "This request no longer waits. It was decided elsewhere, has lapsed, or its grant has ended."));
      }
    } else if (isSettled || now.dataset.shown !== card.dataset.shown) {
      now.querySelector(".outcome").append(notice("warn", "This request has changed and still waits. Read it again before you decide."));
      const hadFocus = card.contains(document.activeElement);
      card.replaceWith(bringIn(now));
      if (hadFocus) now.querySelector(".outcome").focus();
    }
    card.dataset.justDecided = "";
  }
  list.append(...[...fresh.values()].map(bringIn));
  showSelection();
}

export function hasBusyCard() {
  return openCards().some((card) => card.dataset.busy);
}

export function showSelection(changed) {
  const all = document.querySelector("#select-all");
  if (changed === all) for (const card of openCards()) box(card).checked = all.checked && !card.dataset.busy;
  const count = selected().length;
  all.checked = count > 0 && count === openCards().length;
  for (const button of document.querySelectorAll("[data-several]")) {
    button.disabled = count === 0;
    button.textContent = `${button.textContent.split(" ")[0]} ${count || ""} selected`.replace("  ", " ");
  }
}

// Decides each card by itself, in turn. The broker runs a request once, and only as it was shown.
export async function decide(verb, cards = selected()) {
  for (const card of cards) {
    setBusy(card, true);
    box(card).checked = false;
    card.querySelector(".outcome").replaceChildren(notice("", verb === "approve" ? "Approving…" : "Denying…"));
  }
  showSelection();
  cards[0]?.querySelector(".outcome").focus({ preventScroll: true });
  for (const card of cards) {
    const which = new URLSearchParams({ id: card.id, shown: card.dataset.shown });
    const answer = await post(`${verb}?${which}`, card);
    setBusy(card, false);
    const outcome = card.querySelector(".outcome");
    outcome.innerHTML = answer.text;
    card.dataset.justDecided = "true";
    if (!outcome.querySelector(".bad, .empty")) settle(card);
  }
}
