"""The registry providers. A new one is an `Adapter` in a file of its own, and a line in `ADAPTERS`."""

from collections.abc import Mapping

from verify.registry import samples
from verify.registry.adapter import Adapter, Config
from verify.registry.batch import Batch
from verify.registry.gstinapi_com import GstinapiCom
from verify.registry.gstinapi_in import GstinapiIn
from verify.registry.sandbox import Sandbox

ADAPTERS: dict[str, type[Adapter]] = {
    "gstinapi_in": GstinapiIn,
    "sandbox": Sandbox,
    "gstinapi_com": GstinapiCom,
    "batch": Batch,
}


def read_providers(environ: Mapping[str, str]) -> list[Config]:
    """In order of preference. Without a list, every provider that has a key is used."""
    listed = environ.get("GSTEXTRACT_PROVIDERS")
    if listed is None:
        names = [name for name in ADAPTERS if environ.get(f"{name.upper()}_KEY")]
    else:
        names = listed.lower().replace(",", " ").split()
    return [read_config(name, environ) for name in dict.fromkeys(names)]


def read_config(name: str, environ: Mapping[str, str]) -> Config:
    if name not in ADAPTERS:
        raise ValueError(f"GSTEXTRACT_PROVIDERS names '{name}'. The providers are: {', '.join(ADAPTERS)}.")
    adapter = ADAPTERS[name]

    def setting(suffix: str, default: str = "", required: bool = True) -> str:
        value = environ.get(f"{name.upper()}_{suffix}", "").strip() or default
        if required and not value:
            raise ValueError(f"The provider {name} needs {name.upper()}_{suffix}.")
        if not (value.isascii() and value.isprintable()):
            raise ValueError(f"{name.upper()}_{suffix} has a stray character in it. Copy it again.")
        return value

    def number(suffix: str, default: int, least: int) -> int:
        value = setting(suffix, str(default))
        if not value.isdigit() or int(value) < least:
            raise ValueError(f"{name.upper()}_{suffix} must be a whole number, {least} or more.")
        return int(value)

    url = setting("URL", adapter.default_url).rstrip("/")
    if not url.startswith(("https://", "http://")):
        raise ValueError(f"{name.upper()}_URL must start with https://.")
    return Config(
        name=name,
        url=url,
        key=setting("KEY"),
        secret=setting("SECRET", required=adapter.needs_secret),
        rate=number("RATE", adapter.default_rate, 0),
        concurrency=number("CONCURRENCY", adapter.default_concurrency, 1),
    )


def connect(config: Config) -> Adapter:
    return ADAPTERS[config.name](config)


def source_in_words(source: str) -> str:
    """A provider's name in the settings means nothing to a tax officer, and "sandbox" reads as test data."""
    if source == samples.SOURCE:
        return "Invented sample"
    service = ADAPTERS[source].service if source in ADAPTERS else source
    return f"GST registry, through {service}"
