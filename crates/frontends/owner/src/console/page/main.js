// Shows the page that the address names, keeps it current, and hands each click to its code.

import { get, post, useLink } from "./api.js";
import { close, confirm, preview } from "./dialog.js";
import { decide, isDeciding, keepBusyCards, merge, showSelection } from "./waiting.js";

const PULSE_MILLISECONDS = 1000;
const PULSES_PER_AGENTS_REFRESH = 10;
const TITLES = { waiting: "Waiting", agents: "Agents", activity: "Activity", entry: "Activity" };

const $ = (selector) => document.querySelector(selector);
const main = $("main");
// The last pulse, and the HTML and queue that `main` shows.
let pulse = {};
let shown = {};
// Counts loads and actions, so that an answer from before either is dropped.
let turn = 0;

function route() {
  const address = location.hash.slice(2);
  const page = address.split("?")[0];
  return Object.hasOwn(TITLES, page) ? { page, address } : { page: "waiting", address: "waiting" };
}

function showTitle() {
  const title = TITLES[route().page];
  document.title = `${pulse.waiting ? `(${pulse.waiting}) ` : ""}${title} · gmail-roles`;
  for (const link of document.querySelectorAll(".top nav a")) {
    link.ariaCurrent = link.textContent.startsWith(title) ? "page" : null;
  }
}

async function load({ isNewPage = false } = {}) {
  const [mine, queue] = [++turn, pulse.queue];
  const answer = await get(route().address);
  if (mine !== turn) return;
  // A banner says why, and what was shown is of more use than an error.
  if (!answer.ok && answer.status !== 401 && shown.ok && !isNewPage) return;
  const page = document.createElement("template");
  page.innerHTML = answer.text;
  if (answer.ok && !isNewPage && $("#requests")) {
    if (isDeciding()) return;
    merge(page.content);
  } else if (isNewPage || answer.text !== shown.text) {
    const focused = main.contains(document.activeElement) && document.activeElement.id;
    keepBusyCards(page.content);
    main.replaceChildren(page.content);
    if (focused) (document.getElementById(focused) ?? main).focus({ preventScroll: true });
  }
  shown = { ok: answer.ok, text: answer.text, queue };
  main.ariaBusy = "false";
}

async function navigate() {
  await useLink();
  close();
  showTitle();
  main.ariaBusy = "true";
  shown = {};
  const [hash, wasInPage] = [location.hash, main.contains(document.activeElement)];
  await load({ isNewPage: true });
  if (hash !== location.hash) return;
  scrollTo(0, 0);
  if (wasInPage && !main.contains(document.activeElement)) main.focus({ preventScroll: true });
}

async function takePulse() {
  const answer = await get("pulse");
  pulse = answer.ok ? JSON.parse(answer.text) : { isLocked: answer.status === 401 };
  $("#no-console").hidden = answer.status !== 0;
  $("#no-broker").hidden = pulse.broker !== false;
  $("#paused").hidden = !pulse.paused;
  $("#pause").disabled = !answer.ok;
  $("#pause").ariaChecked = String(Boolean(pulse.paused));
  $("#count").hidden = !pulse.waiting;
  $("#count").textContent = pulse.waiting;
  showTitle();
}

async function keepCurrent(beat = 0) {
  await takePulse();
  const { page } = route();
  const isDue = page === "waiting" ? pulse.queue !== shown.queue : page === "agents" && beat % PULSES_PER_AGENTS_REFRESH === 0;
  // Activity holds still while it is read. The tab's title counts requests even while it is hidden.
  if (main.ariaBusy !== "true" && !document.hidden && (isDue || !shown.ok || pulse.isLocked)) await load();
  setTimeout(keepCurrent, PULSE_MILLISECONDS, beat + 1);
}

async function act(action) {
  await action;
  turn++;
  await takePulse();
  await load({ isNewPage: main.ariaBusy === "true" });
}

function tell(html) {
  const toast = $("#toast");
  toast.innerHTML = html;
  const told = toast.firstChild;
  setTimeout(() => toast.firstChild === told && toast.replaceChildren(), toast.querySelector(".good") ? 4000 : 15000);
}

async function postAndTell(address) {
  tell((await post(address)).text);
}

document.addEventListener("click", (event) => {
  // A link to the page that is shown loads it again.
  if (event.target.closest("a")?.hash === location.hash) navigate();
  const button = event.target.closest("button");
  if (!button) return;
  // The second half of a double click would resume what the first has paused, or confirm its dialog.
  if (event.detail > 1) return event.preventDefault();
  const { dataset } = button;
  if (button.id === "pause") act(postAndTell(button.ariaChecked === "true" ? "resume" : "pause"));
  if (dataset.post) act(postAndTell(dataset.post));
  if (dataset.dialog) preview(dataset.dialog);
  if ("close" in dataset) close();
  if (dataset.decide) act(decide(dataset.decide, [button.form]));
  if (dataset.several) act(decide(dataset.several).then((summary) => tell(summary.outerHTML)));
});

document.addEventListener("submit", (event) => {
  event.preventDefault();
  const form = event.target;
  if (form.dataset.submit) act(confirm(form));
  if (form.dataset.go) {
    const given = [...new FormData(form)].filter(([, value]) => value.trim());
    const hash = `${form.dataset.go}?${new URLSearchParams(given)}`;
    if (hash === location.hash) navigate();
    location.hash = hash;
  }
});

document.addEventListener("change", (event) => {
  if (event.target.matches("#select-all, [data-select]")) showSelection(event.target);
});

// The button that opened it may have gone.
$("dialog").addEventListener("close", () => main.contains(document.activeElement) || main.focus({ preventScroll: true }));

addEventListener("hashchange", navigate);
await navigate();
keepCurrent();
