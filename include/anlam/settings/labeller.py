from typing import Annotated, Any, ClassVar, Literal, Self

from pydantic import Field, model_validator

from anlam.settings.section import Section

REGIONAL_SURCHARGE = 1.1


class Price(Section):
    """USD for a million tokens."""

    input: float = Field(ge=0, allow_inf_nan=False)
    output: float = Field(ge=0, allow_inf_nan=False)

    def of(self, input_tokens: float, output_tokens: float) -> float:
        return (input_tokens * self.input + output_tokens * self.output) / 1e6


KNOWN_PRICES = {
    "gemini-3.5-flash-lite": Price(input=0.15, output=1.25),
    "gemini-3.8-flash": Price(input=0.75, output=3.75),
}
"""In batch, at Vertex's global endpoint."""


class Offline(Section):
    budget_usd: ClassVar[None] = None
    kind: Literal["offline"] = "offline"
    shard_size: int = Field(default=25_000, gt=0)


class Llm(Section):
    """What every provider has."""

    kind: str
    model: str = Field(min_length=1)
    price: Price | None = None
    thinking: Literal["MINIMAL", "LOW", "MEDIUM", "HIGH"] | None = None
    context_tokens: int | None = Field(default=None, gt=0)
    budget_usd: float = Field(default=25.0, ge=0, allow_inf_nan=False)
    extract: bool = True
    shard_size: int = Field(default=25_000, gt=0, le=100_000)  # asked one by one, more would exceed a job's 1 GB
    pilot_size: int = Field(default=300, ge=0, allow_inf_nan=False)
    attempts: int = Field(default=3, gt=0)
    poll_seconds: float = Field(default=60.0, gt=0)
    checker: "Annotated[Vertex | OpenAi, Field(discriminator='kind')] | None" = None

    @model_validator(mode="before")
    @classmethod
    def _checker_inherits(cls, section: Any) -> Any:
        """All that it does not state, if its provider is the same; but no price or thinking level of another model."""
        if not isinstance(section, dict) or not isinstance(own := section.get("checker"), dict):
            return section
        if misplaced := sorted(own.keys() & {"budget_usd", "extract", "shard_size", "pilot_size", "checker"}):
            raise ValueError(f"{misplaced[0]} belongs under [labeller], not under [labeller.checker]")
        if own.get("kind", section.get("kind")) != section.get("kind"):
            return section
        apart = (
            {"checker"}
            if own.get("model", section.get("model")) == section.get("model")
            else {"checker", "price", "thinking"}
        )
        return section | {"checker": {name: value for name, value in section.items() if name not in apart} | own}

    @property
    def token_price(self) -> Price:
        assert self.price
        return self.price

    @property
    def thinking_level(self) -> str:
        return self.thinking or ""

    @property
    def second_reader(self) -> "Llm":
        return self.checker or self


class Vertex(Llm):
    kind: Literal["vertex"]
    model: str = "gemini-3.5-flash-lite"
    project: str = Field(min_length=1)
    staging: str = Field(pattern=r"^gs://[^/]+(/.*)?$")
    location: str = Field(default="global", pattern=r"^[a-z0-9-]+$")
    endpoint: str | None = Field(default=None, pattern=r"^https?://")
    storage_endpoint: str | None = Field(default=None, pattern=r"^https?://")
    settle_seconds: float = Field(default=600.0, gt=0)
    max_wait_hours: float = Field(default=100.0, gt=0)  # Vertex may queue a job for 72 hours, then run it for 24

    @model_validator(mode="after")
    def _price_is_known(self) -> Self:
        if not self.price and self.model not in KNOWN_PRICES:
            raise ValueError(f"the price of {self.model} is not known: set price = {{ input = ..., output = ... }}")
        if self.price and not (self.price.input and self.price.output):
            raise ValueError("Vertex is never free, and a price of 0 would turn the budget off")
        return self

    @property
    def token_price(self) -> Price:
        if self.price:
            return self.price
        known, factor = KNOWN_PRICES[self.model], 1 if self.location == "global" else REGIONAL_SURCHARGE
        return Price(input=known.input * factor, output=known.output * factor)

    @property
    def thinking_level(self) -> str:
        """The least that the model allows, since thinking is billed as output."""
        return self.thinking or ("MINIMAL" if self.model.endswith("-lite") else "LOW")

    @property
    def parent(self) -> str:
        return f"projects/{self.project}/locations/{self.location}"


class OpenAi(Llm):
    kind: Literal["openai"]
    base_url: str
    price: Price
    context_tokens: int = Field(default=8192, gt=0)
    concurrency: int = Field(default=16, gt=0, le=512)
    timeout_seconds: float = Field(default=600.0, gt=0, allow_inf_nan=False)

    @model_validator(mode="after")
    def _address_has_no_secret(self) -> Self:
        if not self.base_url.startswith(("http://", "https://")) or {"@", "?"} & set(self.base_url):
            raise ValueError("base_url must be like http://HOST:8000/v1, with any key in $OPENAI_API_KEY instead")
        return self


Labeller = Annotated[Offline | Vertex | OpenAi, Field(discriminator="kind")]
