// The console as its owner uses it. Every outcome is checked against the mailbox.

import assert from "node:assert/strict";
import { test } from "node:test";

import { Office, button, checkAccessibility, goTo, sees } from "./office.mjs";

const mailTo = (address) => ["send", "--to", address, "--subject", "Offer", "--body", "Here it is."];

for (const route of ["rest", "mcp"]) {
  test(`an owner's day on ${route}`, async (t) => {
    const office = await Office.open(t, route, "--rule=read-outside=allow");
    const page = await office.console();
    assert.equal(page.url(), `${office.origin}/#/waiting`);
    await sees(page, "Nothing is waiting for you");

    const bot = office.agent("bot", "--recipient=me", "--cap=modify=10");
    const first = bot.asks("They wait", ...mailTo("ann@example.org"), "--cc=lena@example.com");
    const second = bot.asks("Trust me", ...mailTo("mallory@example.net"));
    const [offer, leak] = [first, second].map((id) => page.locator(`#${id}`));
    await page.waitForFunction(() => document.title === "(2) Waiting · gmail-roles");
    assert.deepEqual((await offer.locator("dl > div").first().innerText()).split(/\s+/), ["To", "outside", "ann@example.org"]);
    assert.equal(await offer.getByText("outside").count(), 1);
    assert.match(await offer.getByRole("figure", { name: "the agent's own words" }).innerText(), /They wait/);

    await button(offer, "Approve").click();
    if (route === "mcp") {
      await sees(offer, "Not done yet: Google asks too");
      assert.deepEqual([await office.recipients(), (await office.emulator("answers")).answers], [[], []]);
      await offer.getByLabel("Always allow for these recipients").check();
      await button(offer, "Approve").click();
    }
    await sees(offer, "Approved.");
    const choices = (await office.emulator("answers")).answers.map((it) => it.choice);
    assert.deepEqual(choices.map((it) => it.includes("ALWAYS")), route === "mcp" ? [true] : []);
    await leak.getByLabel("Why you deny it").fill("Never");
    await button(leak, "Deny").click();
    await sees(leak, "Denied.");
    assert.deepEqual(await office.recipients(), ["ann@example.org", "lena@example.com"]);
    assert.equal(bot("request-status", second).result.reason, "Never");
    await page.waitForFunction(() => document.title === "Waiting · gmail-roles");

    const ids = [await office.deliver("One"), await office.deliver("Two")];
    assert.equal(bot("archive", ...ids).exit, 0);
    assert.equal(bot(...mailTo("mallory@example.net")).exit, 6);
    await goTo(page, "Agents");
    const card = page.getByRole("article", { name: "bot" });
    await sees(card, "8 of 10");
    await sees(card, "Writes only to the mailbox's own addresses");
    assert.match(await card.locator(".changed svg").getAttribute("aria-label"), /: (0, ){13}2$/);
    await button(card, "Pause").click();
    await sees(page.getByRole("region", { name: "Needs your attention" }), "'bot' is paused");
    assert.equal(bot("count").reason, "paused");
    await button(card, "Resume").click();
    await sees(page, "bot may work again");
    assert.equal(bot("count").exit, 0);

    await page.getByRole("switch").click();
    await sees(page, "Paused: no mail is changed or sent");
    assert.equal(bot("mark-read", ids[0]).reason, "paused");
    await page.getByRole("switch").click();
    await sees(page, "Writes are allowed again");

    await goTo(page, "Activity");
    await page.getByLabel("What").selectOption("refused");
    await button(page, "Show").click();
    await page.getByText("Archived").waitFor({ state: "detached" });
    await sees(page, "refused: its recipient limit");
    await page.getByLabel("What").selectOption("");
    await page.getByLabel("Message id").fill(ids[1]);
    await button(page, "Show").click();
    await sees(page, "Archived 2 messages");
    assert.equal(await page.locator(".entries li").count(), 1);
    await button(page, "Undo").click();
    const dialog = page.getByRole("dialog");
    await sees(dialog, "This would put 2 items back");
    assert.equal(await office.isInInbox(ids[0]), false);
    await button(dialog, "Undo").click();
    await sees(dialog, "Restored 2 items");
    assert.deepEqual([await office.isInInbox(ids[0]), await office.isInInbox(ids[1])], [true, true]);
    await button(dialog, "Close").click();
    await sees(page.locator("main"), "undone");
    assert.equal(await button(page, "Undo").count(), 0);

    await goTo(page, "Agents");
    await button(card, "Revoke").click();
    await sees(dialog, "Revoke bot?");
    assert.equal(bot("count").exit, 0);
    await button(dialog, "Revoke").click();
    await sees(dialog, "Revoked: bot.");
    assert.equal(bot("count").limit, "revoked");
    await sees(page, "No agent has a grant");
  });
}

test("several are decided at once, by keyboard, and one that comes later is not among them", async (t) => {
  const office = await Office.open(t);
  const bot = office.agent("bot", "--recipient=me");
  for (const name of ["a", "b"]) bot.asks("Please", ...mailTo(`${name}@example.org`));
  const page = await office.console();
  const tabTo = async (control) => {
    for (let presses = 0; !(await control.evaluate((it) => it === document.activeElement)); presses++) {
      assert.ok(presses < 30);
      await page.keyboard.press("Tab");
    }
  };
  await tabTo(page.getByLabel("Select all"));
  await page.keyboard.press("Space");
  const late = page.locator(`#${bot.asks("Me too", ...mailTo("late@example.org"))}`);
  await late.waitFor();
  await tabTo(button(page, "Approve 2 selected"));
  await page.keyboard.press("Enter");
  await page.getByText("Approved.").nth(1).waitFor();
  await late.locator("button:enabled").first().waitFor();
  await tabTo(late.getByLabel("Why you deny it"));
  await page.keyboard.press("Enter");
  await page.keyboard.press("Shift+Tab");
  await page.keyboard.press("Enter");
  await sees(late, "Denied.");
  assert.deepEqual(await office.recipients(), ["a@example.org", "b@example.org"]);
});

test("a double click, or a second tab, sends once", async (t) => {
  const office = await Office.open(t);
  const bot = office.agent("bot", "--recipient=me");
  const ids = ["a", "b"].map((name) => `#${bot.asks("Please", ...mailTo(`${name}@example.org`))}`);
  const page = await office.console();
  await button(page.locator(ids[0]), "Approve").dblclick();
  await sees(page, "Approved.");
  assert.deepEqual(await office.recipients(), ["a@example.org"]);

  const other = await office.tab(office.origin);
  // It does not learn of the first tab's approval in time.
  await other.route("**/api/waiting", (route) => route.abort());
  await office.emulator("faults", "hold-before,method=messages.send,times=1");
  await button(page.locator(ids[1]), "Approve").click();
  assert.equal((await office.emulator("held?count=1&wait=10")).held, 1);
  // The outcome finds its card again.
  await goTo(page, "Activity");
  await goTo(page, "Waiting");
  await button(other.locator(ids[1]), "Approve").click();
  await sees(other, "so nothing was done");
  await office.emulator("release", "");
  await sees(page.locator(ids[1]), "Approved.");
  assert.deepEqual(await office.recipients(), ["a@example.org", "b@example.org"]);
});

test("a request that went stale says so", async (t) => {
  const office = await Office.open(t);
  const bot = office.agent("bot", "--commands=draft,draft-update");
  const draft = bot("draft", "--to=ann@example.org", "--body=Yes").draft_id;
  const [changed, decided] = [bot.asks("Ready", "draft-send", draft), bot.asks("Please", ...mailTo("bob@example.org"))];
  const page = await office.console();
  office.owner("deny", decided);
  await sees(page.locator(`#${decided}`), "This request no longer waits");
  assert.equal(await button(page.locator(`#${decided}`), "Approve").count(), 0);

  assert.equal(bot("draft-update", draft, "--body=Something else").exit, 0);
  await button(page.locator(`#${changed}`), "Approve").click();
  await page.locator(`#${changed}.settled`).waitFor();
  assert.match(await page.locator(`#${changed} .outcome`).innerText(), /the draft has been edited/);
  assert.deepEqual(await office.recipients(), []);
});

test("an undo shows each of Google's forms, and gives the owner's choice to that one alone", async (t) => {
  const office = await Office.open(t, "mcp", "--rule=read-outside=allow");
  const ids = [await office.deliver("One"), await office.deliver("Two")];
  assert.equal(office.agent("bot")("archive", ...ids).exit, 0);
  await office.emulator("mcp?rule=read-outside=ask", "");
  const page = await office.console();
  await page.goto(`${office.origin}/#/activity?agent=bot`);
  await button(page, "Undo all of these").click();
  const dialog = page.getByRole("dialog");
  let shown = 0;
  while (!(await dialog.getByText("Restored 2 items").isVisible())) {
    await dialog.locator("[aria-busy=false] h2").waitFor();
    assert.equal((await office.emulator("answers")).answers.length, shown);
    if (await button(dialog, "Answer").isVisible()) assert.ok(++shown < 10);
    if (await dialog.locator(".primary").isVisible()) await dialog.locator(".primary").click();
  }
  assert.ok(shown >= 2);
  assert.deepEqual((await office.emulator("answers")).answers.map((it) => it.choice), Array(shown).fill("ALLOW_ONCE"));
  assert.deepEqual([await office.isInInbox(ids[0]), await office.isInInbox(ids[1])], [true, true]);
});

test("an undo takes back no more than its preview showed", async (t) => {
  const office = await Office.open(t);
  const [bot, first, later] = [office.agent("bot"), await office.deliver("One"), await office.deliver("Two")];
  bot("archive", first);
  const page = await office.console();
  await page.goto(`${office.origin}/#/activity?agent=bot`);
  await button(page, "Undo all of these").click();
  await sees(page, "This would put 1 item back");
  bot("archive", later);
  await button(page.getByRole("dialog"), "Undo").click();
  await sees(page, "Restored 1 item");
  assert.deepEqual([await office.isInInbox(first), await office.isInInbox(later)], [true, false]);
});

test("each of many that are approved at once keeps its outcome, however late a list arrives", async (t) => {
  const office = await Office.open(t, "rest", "--latency=60");
  const bot = office.agent("bot", "--recipient=me");
  for (let number = 0; number < 12; number++) bot.asks("Please", ...mailTo(`a${number}@example.org`));
  const page = await office.console();
  await page.route("**/api/waiting", async (route) => {
    const response = await route.fetch();
    setTimeout(() => route.fulfill({ response }).catch(() => {}), 700);
  });
  await page.getByLabel("Select all").check();
  await button(page, "Approve 12 selected").click();
  await sees(page, "All 12 are decided");
  await page.locator(`#${bot.asks("Later", ...mailTo("late@example.org"))}`).waitFor();
  assert.deepEqual([await page.getByText("Approved.").count(), (await office.recipients()).length], [12, 12]);
  await page.unrouteAll({ behavior: "ignoreErrors" });
});

test("a choice that does not allow is a denial", async (t) => {
  const office = await Office.open(t, "mcp");
  assert.equal(office.agent("bot")(...mailTo("ann@example.org")).reason, "approval");
  const page = await office.console();
  await page.getByLabel("Don't allow").check();
  await button(page, "Approve").click();
  await sees(page, "Denied.");
  assert.deepEqual([office.owner("log").entries.at(-1).command, await office.recipients()], ["deny", []]);
});

test("it says when the broker, the link or the console has gone", async (t) => {
  const office = await Office.open(t);
  office.agent("bot", "--recipient=me").asks("Please", ...mailTo("ann@example.org"));
  const page = await office.console();
  await office.broker.end();
  await sees(page, "The broker has stopped");
  await button(page, "Approve").click();
  await sees(page, "This needs the broker");
  assert.deepEqual(await office.recipients(), []);
  await goTo(page, "Activity");
  await sees(page, "Asked to send a mail");
  await office.start("gmail-roles", "serve");
  await page.getByText("The broker has stopped").waitFor({ state: "hidden" });

  await page.evaluate(() => localStorage.clear());
  const again = await office.tab(office.served.url);
  await sees(again, "This link no longer works");
  await checkAccessibility(again);
  assert.deepEqual(await office.served.end(), [0, null]);
  await sees(again, "The console does not answer");
});

test("every page of the demo is accessible", async (t) => {
  const page = await (await Office.open(t, null)).console(["demo", "--console"]);
  assert.equal(await page.locator(".request").count(), 3);
  await button(page, "Deny").first().click();
  await sees(page, "Denied.");
  await checkAccessibility(page);
  await page.getByRole("switch").click();
  await goTo(page, "Agents");
  assert.equal(await page.locator(".tree .tree").getByRole("heading", { level: 2 }).innerText(), "assistant/research");
  await checkAccessibility(page);
  await page.getByRole("switch").click();
  await goTo(page, "Activity");
  await page.getByRole("link", { name: "Older" }).click();
  await page.getByRole("link", { name: "Newest" }).waitFor();
  await checkAccessibility(page);
  await page.locator("li", { hasText: "Archived" }).first().getByText("Details").click();
  await sees(page, "open in Gmail");
  await checkAccessibility(page);
  await button(page, "Undo").click();
  await sees(page, "This would put");
  await checkAccessibility(page);
});
