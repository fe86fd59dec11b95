"""Playwright locators that several test modules share."""


def locate_quiz(page, text):
    return page.locator(".quiz", has=page.get_by_text(text, exact=True))


def locate_threshold(lab):
    return lab.locator("[data-field=threshold]")
