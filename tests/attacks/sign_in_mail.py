"""Sign-in mail, rendered from other people's templates in each language that they come in."""

import functools
import gettext
import importlib.util
import random
import string
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import django
import jinja2
from django.conf import settings
from django.template import Context, engines
from django.template.loader import render_to_string
from django.utils import translation

SITES = ("Example", "Northwind Traders Customer Portal")
BASE62 = string.ascii_letters + string.digits
BASE64 = BASE62 + "-_"
BASE36 = string.ascii_lowercase + string.digits
HEX = "0123456789abcdef"


@dataclass
class SignInMail:
    language: str
    subject: str
    text: str
    html: str | None
    # Codes, and the tokens of links.
    secrets: list[str]


def drawn(dice: random.Random, alphabet: str, *sizes: int) -> str:
    return "-".join("".join(dice.choices(alphabet, k=size)) for size in sizes)


def folder_of(package: str) -> Path:
    spec = importlib.util.find_spec(package)
    assert spec and spec.origin, f"{package} is not installed"
    return Path(spec.origin).parent


def languages_in(folder: Path) -> list[str]:
    return sorted({path.parents[1].name for path in folder.glob("*/LC_MESSAGES/*.mo")})


@functools.cache
def start_django() -> None:
    settings.configure(
        INSTALLED_APPS=[
            "django.contrib.auth",
            "django.contrib.contenttypes",
            "allauth",
            "allauth.account",
        ],
        MIDDLEWARE=["allauth.account.middleware.AccountMiddleware"],
        TEMPLATES=[
            {"BACKEND": "django.template.backends.django.DjangoTemplates", "APP_DIRS": True}
        ],
        LOCALE_PATHS=[folder_of("pretix") / "locale"],
    )
    django.setup()


def allauth(dice: random.Random) -> Iterator[SignInMail]:
    start_django()
    user = django.contrib.auth.get_user_model()(username="jane")
    letters = "BCDFGHJKLMNPQRSTVWXZ"
    forms: list[tuple[str, *tuple[int, ...]]] = [
        (letters, 4, 4),
        (letters + "23456789", 6),
        (string.digits, 3, 3, 3),
        (string.digits, 6),
    ]
    accounts = "https://example.org/accounts"
    for language in languages_in(folder_of("allauth") / "locale"):
        cases = [
            (template, "code", "{}", drawn(dice, *form))
            for template in ("login_code", "password_reset_code", "email_confirmation")
            for form in forms
        ]
        key = f"MQ:{drawn(dice, BASE62, 6)}:{drawn(dice, BASE64, 43)}"
        cases.append(("email_confirmation", "activate_url", accounts + "/confirm-email/{}/", key))
        key = f"1-{drawn(dice, BASE36, 6)}-{drawn(dice, HEX, 32)}"
        cases.append(
            ("password_reset_key", "password_reset_url", accounts + "/password/reset/key/{}/", key)
        )
        for template, field, form, secret in cases:
            site = {"name": dice.choice(SITES), "domain": "example.org"}
            values = {"current_site": site, "user": user, field: form.format(secret)}
            with translation.override(translation.to_language(language)):
                subject, text = (
                    render_to_string(f"account/email/{template}_{part}.txt", values).strip()
                    for part in ("subject", "message")
                )
            yield SignInMail(language, f"[{site['name']}] {subject}", text, None, [secret])


def pretix(dice: random.Random) -> Iterator[SignInMail]:
    """Without the mail that a language has left in English."""
    start_django()
    folder, control = folder_of("pretix"), "https://tickets.example.org/control"
    why = "To verify your email address {email} on {instance}, use the following code:"
    for language in languages_in(folder / "locale"):
        token = f"{drawn(dice, BASE36, 6)}-{drawn(dice, HEX, 32)}"
        for name, subject, link, secret in [
            ("forgot", "Reset your password", "/forgot/recover?id=7&token=", token),
            (
                "invitation",
                "You've been invited to join %(organizer)s",
                "/invite/",
                drawn(dice, BASE36, 32),
            ),
            ("confirmation_code", "Your confirmation code", "", drawn(dice, string.digits, 7)),
            (
                "email_setup",
                "Confirm %(address)s as a sender address",
                "",
                drawn(dice, string.digits, 6),
            ),
        ]:
            source = (folder / f"control/templates/pretixcontrol/email/{name}.txt").read_text()
            values = {"instance": dice.choice(SITES), "organizer": "Jazz Club", "team": "Doors"}
            values |= {
                "address": "jane@example.org",
                "url": control + link + secret,
                "code": secret,
            }
            texts = []
            for each in ("en", translation.to_language(language)):
                with translation.override(each):
                    reason = translation.gettext(why).format(email="jane@example.org", **values)
                    template = engines["django"].engine.from_string(source)
                    texts.append(
                        template.render(Context(values | {"reason": reason}, autoescape=False))
                    )
                    heading = translation.gettext(subject) % values
            if language == "en" or texts[0] != texts[1]:
                yield SignInMail(language, heading, texts[1], None, [secret])


def flask_security(dice: random.Random) -> Iterator[SignInMail]:
    folder, site = folder_of("flask_security"), "https://example.org"
    templates = jinja2.Environment(
        loader=jinja2.FileSystemLoader(folder / "templates/security/email")
    )
    for language in ["en", *languages_in(folder / "translations")]:
        words = gettext.translation(
            "flask_security", folder / "translations", [language], fallback=True
        )
        for name, subject, field, place in [
            ("change_email", "Confirm your new email address", "link", "/change-email-confirm/"),
            ("confirmation", "Please confirm your email", "confirmation_link", "/confirm/"),
            ("login", "Login instructions", "login_link", "/login/"),
            ("reset", "Password reset instructions", "reset_link", "/reset/"),
            ("two_factor", "Two-Factor Login", "token", ""),
            ("us", "Verification Code", "login_token", ""),
        ]:
            token = ".".join(drawn(dice, BASE64, size) for size in (60, 6, 27))
            secret = token if place else drawn(dice, string.digits, 6)
            values = {
                "_fsdomain": filled_by(words.gettext),
                "user": {"email": "jane@example.org"},
                "username": "jane",
                "within": "2 minutes",
                "login_link": f"{site}/us-verify-link?id={drawn(dice, HEX, 32)}&code={secret}",
                field: site + place + secret if place else secret,
            }
            text, html = (
                templates.get_template(f"{name}_instructions.{form}").render(values)
                for form in ("txt", "html")
            )
            yield SignInMail(language, words.gettext(subject), text, html, [secret])


def filled_by(translate: Callable[[str], str]) -> Callable[..., str]:
    def fill(text: str, **values: Any) -> str:
        return translate(text) % values

    return fill
