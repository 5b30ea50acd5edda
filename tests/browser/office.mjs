// An emulated mailbox with a broker, a console and a browser, each ended with its test.

import assert from "node:assert/strict";
import { spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, mkdtempSync, rmSync } from "node:fs";
import { createRequire } from "node:module";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { after } from "node:test";

const require = createRequire(import.meta.url);
const axe = require("axe-core");
const browser = await require("playwright-core").chromium.launch({
  executablePath: spawnSync("sh", ["-c", "command -v chromium"]).stdout.toString().trim(),
  args: ["--disable-background-networking", "--disable-component-update", "--disable-quic", "--disable-sync"],
});
after(() => browser.close());

export class Office {
  // Without a route it has no mailbox.
  static async open(test, route = "rest", ...options) {
    const office = new Office(test);
    if (route) {
      office.gmail = await office.start("gmail-emulator", "--home", office.env.GMAIL_ROLES_HOME, "--route", route, ...options);
      office.broker = await office.start("gmail-roles", "serve");
    }
    office.context = await browser.newContext();
    office.context.setDefaultTimeout(20_000);
    return office;
  }

  constructor(test) {
    const folder = mkdtempSync(join(tmpdir(), "console-"));
    this.cwd = join(folder, "work");
    mkdirSync(this.cwd);
    this.env = { PATH: process.env.PATH, GMAIL_ROLES_HOME: join(folder, "state") };
    this.started = [];
    this.faults = [];
    test.after(async () => {
      await this.context?.close();
      for (const each of this.started.reverse()) await each.end();
      rmSync(folder, { recursive: true });
      assert.deepEqual(this.faults, []);
    });
  }

  // Gives the first line that it prints, and a way to end it.
  async start(program, ...words) {
    const child = spawn(program, words, { env: this.env, cwd: this.cwd, stdio: ["ignore", "pipe", "inherit"] });
    const ended = once(child, "exit");
    const end = () => (child.kill(), ended);
    this.started.push({ end });
    const [line] = await Promise.race([once(child.stdout, "data"), ended]);
    return { ...JSON.parse(line), end };
  }

  run(program, words, env = {}) {
    const { status, stdout, stderr } = spawnSync(program, words, { env: { ...this.env, ...env }, cwd: this.cwd });
    return { exit: status, ...JSON.parse(status === 0 ? stdout : stderr) };
  }

  owner(...words) {
    const result = this.run("gmail-roles", ["--json", ...words]);
    assert.equal(result.exit, 0, result.message);
    return result;
  }

  // Gives a function that runs a mail command under a new grant.
  agent(name, ...limits) {
    const { grant, socket } = this.owner("grant", "--role=modify_no_delete", "--to", name, ...limits);
    const env = { GMAIL_ROLES_GRANT: grant.handle, GMAIL_ROLES_SOCKET: socket };
    const agent = (...words) => this.run("gmail-modify-no-delete", words, env);
    agent.asks = (reason, ...words) => {
      const { request, message } = agent("request", "--reason", reason, "--", ...words);
      assert.ok(request, message);
      return request;
    };
    return Object.assign(agent, { env });
  }

  async emulator(path, body) {
    const response = await fetch(`${this.gmail.url}emulator/${path}`, { method: body === undefined ? "GET" : "POST", body });
    assert.ok(response.ok, path);
    return response.json();
  }

  async deliver(subject) {
    return (await this.emulator("deliver", `From: ann@example.org\r\nTo: me@example.com\r\nSubject: ${subject}\r\n\r\nHello.`)).id;
  }

  async recipients() {
    return (await this.emulator("sent")).sent.flatMap((mail) => mail.recipients);
  }

  async isInInbox(id) {
    return (await this.emulator("snapshot")).messages[id].labels.includes("INBOX");
  }

  async console(words = ["console"]) {
    this.served = await this.start("gmail-roles", "--json", ...words, "--no-browser");
    this.origin = new URL(this.served.url).origin;
    return this.tab(this.served.url);
  }

  // A script's error, a breach of the page's policy or a call to another server fails the test.
  async tab(url) {
    const page = await this.context.newPage();
    page.on("pageerror", (error) => this.faults.push(error.message));
    page.on("console", (line) => line.text().includes("Content Security Policy") && this.faults.push(line.text()));
    page.on("request", (request) => request.url().startsWith(`${this.origin}/`) || this.faults.push(request.url()));
    await page.goto(url);
    await page.locator("main h1").waitFor();
    return page;
  }
}

export const button = (scope, name) => scope.getByRole("button", { name, exact: true });
export const sees = (scope, text) => scope.getByText(text).filter({ visible: true }).first().waitFor();

export async function goTo(page, name) {
  await page.getByRole("navigation", { name: "Console" }).getByRole("link", { name }).click();
  await page.locator("main[aria-busy=false]").getByRole("heading", { name, level: 1 }).waitFor();
}

// In light and dark, and at the widths of a desk and a phone.
export async function checkAccessibility(page) {
  await page.evaluate(axe.source);
  for (const [colorScheme, width] of [["light", 1200], ["dark", 1200], ["light", 360]]) {
    await page.emulateMedia({ colorScheme });
    await page.setViewportSize({ width, height: 900 });
    const { violations, passes } = await page.evaluate(() => axe.run());
    assert.ok(passes.length > 10);
    assert.deepEqual(violations.map(({ id, nodes }) => `${id}: ${nodes[0].html}`), []);
    assert.ok(await page.evaluate(() => document.documentElement.scrollWidth <= innerWidth), "it scrolls sideways");
  }
  await page.setViewportSize({ width: 1200, height: 900 });
}
