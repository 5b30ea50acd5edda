// Hostile text, a hostile page, and a sandboxed command, all against a console that the test starts.

import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { once } from "node:events";
import { createServer } from "node:http";
import { test } from "node:test";

import { Office, button, checkAccessibility, goTo, sees } from "./office.mjs";

const MARKUP = `<img src=x onerror="document.title='owned'"><b>&amp;`;

async function withARequest(t) {
  const office = await Office.open(t);
  const id = office.agent("bot", "--recipient=me").asks("Please", "send", "--to=ann@example.org", "--body=PRIVATE");
  const page = await office.console();
  const shown = await page.locator(`#${id}`).getAttribute("data-shown");
  // The allowed twin: nothing has gone out, and the owner can still send it.
  const checkUntouched = async () => {
    assert.deepEqual(await office.recipients(), []);
    await button(page, "Approve").click();
    await sees(page, "Approved.");
    assert.deepEqual(await office.recipients(), ["ann@example.org"]);
  };
  return { office, body: `id=${id}&shown=${shown}`, checkUntouched };
}

test("markup, control and direction characters stay visible text", async (t) => {
  const office = await Office.open(t);
  const label = "<b>Mine";
  assert.equal(office.run("gmail-admin", ["label-create", label]).exit, 0);
  const bot = office.agent("bot", "--recipient=me", "--hide-label", label);
  const mail = ["send", "--to", '"<i>Ann\u200f</i>" <ann@example.org>', "--subject", `${MARKUP}\u202egpj.exe`, "--body", `${"W".repeat(300)}\u200b`];
  bot.asks(`${MARKUP}\u001b[2K\u2066`, ...mail);
  assert.equal(bot(...mail).exit, 6);
  bot("list", `${MARKUP}\u202e`);
  const page = await office.console();
  const check = async (...texts) => {
    const text = await page.locator("main").innerText();
    for (const wanted of texts) assert.ok(text.includes(wanted), `${wanted} is not in ${text}`);
    assert.doesNotMatch(text, /[\u001b\u200b\u200f\u202e\u2066]/);
    assert.equal(await page.locator("main :is(img, b, i)").count(), 0);
    await checkAccessibility(page);
  };
  await check(`${MARKUP}U+202Egpj.exe`, "“<i>Ann</i>”", `${MARKUP}U+001B[2KU+2066`, "WU+200B");
  await goTo(page, "Agents");
  await check(label);
  await goTo(page, "Activity");
  await check(`${MARKUP}U+202E`);
  await page.goto(`${office.origin}/#/activity?${new URLSearchParams({ agent: `">${MARKUP}`, message: MARKUP })}`);
  await sees(page, "is wrong");
  await check();
});

test("a page from another origin can neither read, approve nor frame it", async (t) => {
  const { office, body, checkUntouched } = await withARequest(t);
  const site = createServer((_, response) => response.setHeader("content-type", "text/html").end("<h1>Hostile</h1>"));
  await once(site.listen(0, "127.0.0.1"), "listening");
  t.after(() => site.close());
  const hostile = await office.context.newPage();
  await hostile.goto(`http://127.0.0.1:${site.address().port}/`);
  const got = await hostile.evaluate(async ([origin, body]) => {
    const attempt = (path, options) => fetch(`${origin}/api/${path}`, options).then((it) => it.text(), () => "");
    const frame = Object.assign(document.createElement("iframe"), { src: origin });
    await new Promise((loaded) => document.body.append(Object.assign(frame, { onload: loaded })));
    return [
      localStorage.length || "",
      await attempt("waiting", { credentials: "include" }),
      await attempt("waiting", { headers: { "X-Console-Secret": "guess" } }),
      await attempt("approve", { method: "POST", mode: "no-cors", credentials: "include", body }),
    ];
  }, [office.origin, body]);
  assert.deepEqual(got, ["", "", "", ""]);
  assert.equal(await hostile.frames()[1].locator("#pause").count(), 0);
  assert.deepEqual(await office.context.cookies(), []);
  await hostile.close();
  await checkUntouched();
});

test("a sandboxed command that knows the port can neither read nor approve", async (t) => {
  const { office, body, checkUntouched } = await withARequest(t);
  const key = office.served.url.split("key=")[1];
  const script = `
    ask() { curl --noproxy '*' --silent --output /tmp/out --write-out '%{http_code} ' --header 'Origin: ${office.origin}' "$@"; grep PRIVATE /tmp/out; }
    ask ${office.origin}/
    ask ${office.origin}/api/waiting
    ask --header "X-Console-Secret: $GMAIL_ROLES_GRANT" ${office.origin}/api/waiting
    ask --header 'X-Console-Secret: ${key}' --data '' ${office.origin}/api/open
    ask --header 'X-Console-Secret: ${key}' --data '${body}' ${office.origin}/api/approve
    ls ${office.env.GMAIL_ROLES_HOME}/ledger.sqlite 2>/dev/null
    gmail-roles console --no-browser 2>/dev/null`;
  const { stdout } = spawnSync("gmail-roles", ["run", "--role=readonly", "--", "sh", "-c", script], office);
  assert.equal(stdout.toString(), "200 401 401 401 401 ");
  await checkUntouched();
});
