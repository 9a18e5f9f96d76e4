from playwright.sync_api import expect

QUIET = [f"--disable-{what}" for what in ("gpu", "quic", "background-networking", "component-update", "sync")]


def paste(page, gstins):
    page.goto("/")
    page.get_by_label("GST numbers").fill("\n".join(gstins))
    page.get_by_role("button", name="Check suppliers").click()


def upload(page, path):
    page.goto("/")
    page.set_input_files("#file", path)
    page.get_by_role("button", name="Check suppliers").click()


def sign_up(page, email="new@example.com"):
    if "/signup/" not in page.url:
        page.goto("/accounts/signup/")
    page.get_by_label("Email").fill(email)
    for field in ("password1", "password2"):
        page.fill(f"[name={field}]", "a long made-up phrase")
    page.get_by_role("button", name="Sign Up").click()


def finished(page):
    expect(page.locator("#progress")).to_contain_text("Finished", timeout=180_000)


def downloaded(page, name, path):
    with page.expect_download() as download:
        page.get_by_role("link", name=name).click()
    download.value.save_as(path)
    return path
