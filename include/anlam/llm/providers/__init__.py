"""Who answers. A provider is a module, named after `labeller.kind`, whose `PROVIDER` is a `Provider`."""

from importlib import import_module

from anlam.llm.providers.base import Provider
from anlam.run import Access
from anlam.settings.labeller import Llm


def provider_class(kind: str) -> type[Provider]:
    return import_module(f"{__name__}.{kind}").PROVIDER


def provider_for(settings: Llm, access: Access) -> Provider:
    return provider_class(settings.kind)(settings, access)
