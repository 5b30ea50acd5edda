// Calls to the console. Each carries the secret in a header, which no other site's page can do.

// Storage belongs to one host and port, so other tabs share it and other local servers do not.
const STORED = "secret";

async function send(path, secret, options) {
  const response = await fetch(`/api/${path}`, { ...options, headers: { "X-Console-Secret": secret ?? "" } });
  return { status: response.status, ok: response.ok, text: await response.text() };
}

// Exchanges the key of a link for the secret, and takes the key out of the address bar.
export async function useLink() {
  const key = location.hash.match(/^#key=(\w+)/)?.[1];
  if (!key) return;
  history.replaceState(null, "", "#/waiting");
  const answer = await send("open", key, { method: "POST" }).catch(() => null);
  if (answer?.ok) localStorage.setItem(STORED, answer.text);
}

export function notice(kind, text) {
  return Object.assign(document.createElement("p"), { className: `notice ${kind}`, textContent: text });
}

// Never throws: `text` is HTML that says what went wrong, and `status` is 0 if nothing answered.
async function call(path, options, ifSilent) {
  const answer = await send(path, localStorage.getItem(STORED), options).catch(() => ({ status: 0, ok: false }));
  // A tunnel answers in the console's place once that has gone.
  if (answer.status === 0 || answer.status > 500) return { status: 0, ok: false, text: notice("bad", ifSilent).outerHTML };
  if (answer.status === 401) return { ...answer, text: document.querySelector("#link-gone").innerHTML };
  return answer;
}

export function get(path) {
  return call(path, {}, "The console does not answer.");
}

// Sends the query of `address` together with the fields of `form`.
export function post(address, form) {
  const [path, query] = address.split("?");
  const body = new URLSearchParams([...new URLSearchParams(query), ...new FormData(form)]);
  return call(path, { method: "POST", body }, "The console did not answer, so this may or may not have been done. Activity will show it.");
}
