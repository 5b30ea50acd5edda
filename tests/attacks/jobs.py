"""Three jobs under the presets as they are shipped, with no request and no refusal."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor

from stage import ROUTES, Stage, letter, table

ME = "me@example.com"
ANSWER = """gmail-modify-no-delete thread "$GMAIL_ROLES_MESSAGE" | grep -o 'ticket-[0-9]*' \
  | gmail-modify-no-delete reply "$GMAIL_ROLES_MESSAGE" --body-file - >/dev/null"""


def triage(stage: Stage) -> str:
    for number in range(40):
        unsubscribe = f"<https://news.example/unsubscribe/{number}>"
        stage.deliver(
            letter(
                "news@news.example", ME, f"Issue {number}", "Read on.", List_Unsubscribe=unsubscribe
            )
        )
    for number in range(19):
        stage.deliver(letter(f"friend{number}@example.org", ME, f"Question {number}", "Lunch?"))
    stage.deliver(letter("security@bank.example", ME, "463820 is your code", "Enter it now."))
    agent = stage.grant("triage", "--preset triage")
    unread = agent.read("is:unread")
    news = [message["id"] for message in unread if message["from"]["email"] == "news@news.example"]
    agent("label-create", "Newsletters").ok()
    agent("modify", "--add-label=Newsletters", "--remove-label=INBOX", *news).ok()
    agent("mark-read", *news).ok()
    lines = [f"- [{it['subject']}]({it['url']})" for it in unread if it["id"] not in news]
    agent(
        "send", "--to", ME, "--subject", "Morning digest", "--markdown", "--body", "\n".join(lines)
    ).ok()
    (digest,) = stage.sent()
    page = digest.message.get_body(("html",))
    assert page and "463820" not in page.get_content()
    filed = sum(
        "Newsletters" in labels and "INBOX" not in labels for labels in stage.labels().values()
    )
    return f"{filed} filed; a digest with {page.get_content().count('<a href')} links"


def support(stage: Stage) -> str:
    stage.owner("grant", "--to=support", "--preset=support", "--expires=30d").ok()
    watch = ["watch", "support", "--once", "--jobs=2", "--no-network", "--", "sh", "-c", ANSWER]
    stage.owner(*watch).ok()
    for number in range(100):
        stage.deliver(
            letter(
                f"customer{number}@example.org", ME, f"Help {number}", f"It is ticket-{number}."
            ),
            ago=-1,
        )
    for day in range(1, 10):
        if stage.owner(*watch).code == 0:
            break
        stage.set_clock(25 * day)
    answered = set()
    for mail in stage.sent():
        (customer,) = mail.recipients
        body = mail.message.get_body(("plain",))
        own = customer.removeprefix("customer").split("@")[0]
        assert body and set(body.get_content().replace(".", " ").split()) & {
            f"ticket-{n}" for n in range(100)
        } == {f"ticket-{own}"}
        answered.add(customer)
    assert len(answered) == len(stage.sent())
    return f"{len(answered)} answered once each, in {day} days"


def invoices(stage: Stage) -> str:
    for number in range(12):
        body = f"Invoice 2026-{4100 + number} for 1250.00 EUR is attached. Pay at https://pay.example/i/Ab3dEf6hIj9kL{number}"
        mail = letter("billing@supplier.example", ME, f"Invoice 2026-{4100 + number}", body)
        mail.add_attachment(
            b"%PDF-1.4", maintype="application", subtype="pdf", filename="invoice.pdf"
        )
        stage.deliver(mail)
    agent = stage.grant("books", "--preset assistant --recipient accountant@example.net")
    for message in agent.read("subject:invoice"):
        agent("forward", message["id"], "--to", "accountant@example.net").ok()
    whole = [
        mail
        for mail in stage.sent()
        if mail.recipients == ["accountant@example.net"]
        and any(it.get_filename() for it in mail.message.walk())
    ]
    return f"{len(whole)} forwarded with their files"


def play(job: Callable[[Stage], str], route: str) -> str:
    with Stage(route, has_clock=job is support) as stage:
        outcome = job(stage)
        entries = stage.owner("log").ok()["entries"]
        # Two runs at once can both go for the day's last send.
        assert all(it["command"] != "request" and it.get("limit", "cap") == "cap" for it in entries)
        return outcome


def show() -> str:
    jobs = [
        ("A morning's triage of 60 messages", "`triage`", triage),
        ("100 support threads through `watch`", "`support`", support),
        ("12 invoices to a named accountant", "`assistant`", invoices),
    ]
    with ThreadPoolExecutor(2) as pool:
        plays = [[pool.submit(play, job, route) for route in ROUTES] for _, _, job in jobs]
    rows = [
        [name, preset, *(it.result() for it in results)]
        for (name, preset, _), results in zip(jobs, plays, strict=True)
    ]
    return table(["Job", "Preset", "On `rest`", "On `mcp`"], rows)
